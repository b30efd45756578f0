// Poly1305's arithmetic (RFC 8439). The includer includes chacha_rounds.inc first. No branch or address
// depends on a secret; exponents count blocks, and are public.

// A number modulo 2^130 - 5, in limbs of 26 bits that may run a little over.
struct Residue {
  uint limb[5];
};

#define PXC_LIMB 0x3ffffffu

PXC_DEVICE_FN Residue residueOf(uvec4 block, uint bit128) {
  Residue value;
  value.limb[0] = block.x & PXC_LIMB;
  value.limb[1] = (block.x >> 26 | block.y << 6) & PXC_LIMB;
  value.limb[2] = (block.y >> 20 | block.z << 12) & PXC_LIMB;
  value.limb[3] = (block.z >> 14 | block.w << 18) & PXC_LIMB;
  value.limb[4] = block.w >> 8 | bit128 << 24;
  return value;
}

PXC_DEVICE_FN Residue residueSum(Residue a, Residue b) {
  PXC_UNROLL
  for (uint i = 0u; i < 5u; ++i) a.limb[i] += b.limb[i];
  return a;
}

// Adds what the product of `a` and `b` has in one limb's place.
PXC_DEVICE_FN Wide plusPlace(Wide sum, Residue a, Residue b, uint place) {
  PXC_UNROLL
  for (uint i = 0u; i < 5u; ++i)
    sum = plusProduct(sum, a.limb[i], b.limb[(place + 5u - i) % 5u] * (i > place ? 5u : 1u));
  return sum;
}

// `a` may be the sum of two products or blocks, but `b` may not.
PXC_DEVICE_FN Residue residueProduct(Residue a, Residue b) {
  Residue product;
  uint carry = 0u;
  PXC_UNROLL
  for (uint place = 0u; place < 5u; ++place) {
    Wide sum = plusPlace(wideOf(carry), a, b, place);
    product.limb[place] = wordAt(sum, 0u) & PXC_LIMB;
    carry = wordAt(sum, 26u);
  }
  product.limb[0] += 5u * carry;
  product.limb[1] += product.limb[0] >> 26;
  product.limb[0] &= PXC_LIMB;
  return product;
}

// For Horner's rule in four steps at once, where the first step may have a factor of its own.
struct FourFactors {
  Residue ofHash;
  Residue cube;
  Residue square;
  Residue step;
};

PXC_DEVICE_FN FourFactors fourFactorsOf(Residue firstStep, Residue step) {
  FourFactors factors;
  factors.step = step;
  factors.square = residueProduct(step, step);
  factors.cube = residueProduct(factors.square, step);
  factors.ofHash = residueProduct(factors.cube, firstStep);
  return factors;
}

// The four products share one chain of carries. `hash` may be the sum of a product and a block.
PXC_DEVICE_FN Residue plusFourBlocks(Residue hash, FourFactors factors, uvec4 a, uvec4 b, uvec4 c, uvec4 d) {
  Residue result;
  Wide sum = wideOf(0u);
  PXC_UNROLL
  for (uint place = 0u; place < 5u; ++place) {
    sum = plusPlace(sum, hash, factors.ofHash, place);
    sum = plusPlace(sum, residueOf(a, 1u), factors.cube, place);
    sum = plusPlace(sum, residueOf(b, 1u), factors.square, place);
    sum = plusPlace(sum, residueOf(c, 1u), factors.step, place);
    result.limb[place] = wordAt(sum, 0u) & PXC_LIMB;
    sum = shiftedRight(sum, 26u);
  }
  sum = plusProduct(wideOf(result.limb[0]), wordAt(sum, 0u), 5u);
  result.limb[0] = wordAt(sum, 0u) & PXC_LIMB;
  result.limb[1] += wordAt(sum, 26u);
  return residueSum(result, residueOf(d, 1u));
}

PXC_DEVICE_FN Residue timesPower(Residue value, Residue base, uint exponent) {
  PXC_ROLLED
  for (; exponent != 0u; exponent >>= 1) {
    if ((exponent & 1u) != 0u) value = residueProduct(value, base);
    base = residueProduct(base, base);
  }
  return value;
}

PXC_DEVICE_FN Residue powerOf(Residue base, uint exponent) {
  return timesPower(residueOf(uvec4(1u, 0u, 0u, 0u), 0u), base, exponent);
}

// Propagates the carries. The limbs must be below 2^32 - 2^6, and only the first may exceed 26 bits
// afterwards.
PXC_DEVICE_FN Residue carried(Residue value) {
  uint carry = 0u;
  PXC_UNROLL
  for (uint i = 0u; i < 5u; ++i) {
    value.limb[i] += carry;
    carry = value.limb[i] >> 26;
    value.limb[i] &= PXC_LIMB;
  }
  value.limb[0] += 5u * carry;
  return value;
}

PXC_DEVICE_FN Residue multiplierOf(ChaChaState polyKey) {
  return residueOf(polyKey.a & uvec4(0x0fffffffu, 0x0ffffffcu, 0x0ffffffcu, 0x0ffffffcu), 0u);
}

PXC_DEVICE_FN uvec4 polyTag(Residue value, uvec4 pad) {
  value = carried(carried(carried(value)));
  // The value is now below 2^130. If adding 5 reaches that, the value is at least the modulus, and the sum is
  // the remainder.
  uint over = 5u;
  PXC_UNROLL
  for (uint i = 0u; i < 5u; ++i) over = (value.limb[i] + over) >> 26;
  uvec4 low = uvec4(value.limb[0] | value.limb[1] << 26, value.limb[1] >> 6 | value.limb[2] << 20,
                    value.limb[2] >> 12 | value.limb[3] << 14, value.limb[3] >> 18 | value.limb[4] << 8);
  Wide x = plusProduct(plusProduct(wideOf(5u * over), low.x, 1u), pad.x, 1u);
  Wide y = plusProduct(plusProduct(wideOf(wordAt(x, 31u) >> 1), low.y, 1u), pad.y, 1u);
  Wide z = plusProduct(plusProduct(wideOf(wordAt(y, 31u) >> 1), low.z, 1u), pad.z, 1u);
  return uvec4(wordAt(x, 0u), wordAt(y, 0u), wordAt(z, 0u), (wordAt(z, 31u) >> 1) + low.w + pad.w);
}
