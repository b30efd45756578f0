// One round key from the secret alone, for code with no memory to share. Include aes_arithmetic.inc first.

// `low` and `high` hold the secret. Decryption's keys are those of FIPS 197's equivalent inverse cipher, in
// the order of their use.
PXC_DEVICE_FN uvec4 roundKeyOf(uvec4 low, uvec4 high, uint keyWords, uint number, bool decrypting) {
  uint rounds = keyWords + 6u;
  uint skipped = 4u * (decrypting ? rounds - number : number);
  // `low` and `high` are a sliding window on the schedule, of which the first keyWords words are in use.
  PXC_ROLLED
  for (uint i = keyWords; i < keyWords + skipped; ++i) {
    uint latest = keyWords == 4u ? low.w : keyWords == 6u ? high.y : high.w;
    uint next = low.x ^ scheduleStep(latest, i, keyWords);
    low = uvec4(low.y, low.z, low.w, keyWords == 4u ? next : high.x);
    high = uvec4(high.y, keyWords == 6u ? next : high.z, high.w, next);
  }
  if (!decrypting || number == 0u || number == rounds) return low;
  return uvec4(invMixColumn(low.x), invMixColumn(low.y), invMixColumn(low.z), invMixColumn(low.w));
}
