// The includer provides `keys` and gf128.inc.

// The exponent counts blocks, so it is public.
PXC_DEVICE_FN uvec4 timesHashKeyPower(uvec4 value, uint key, uint exponent) {
  PXC_ROLLED
  for (uint row = 0u; exponent != 0u; row += 16u) {
    value = fieldProduct(value, keys[key].powers[row + (exponent & 15u)]);
    exponent >>= 4;
  }
  return value;
}
