// The syntax of a CAVLC residual block (ITU-T H.264, 9.2). Include cabac.inc first.

// The coefficient count of a block outside the slice. CABAC treats it as coded, as intra pictures require.
const uint kNoBlock = 0x40u;

uint readCode(uint code) {
  uint node = kCodeTreesAt + 2u * code;
  PXC_ROLLED
  while (node != 0u && node < kCodeLeaf) node = entropyTables[node + readBit()];
  require(node != 0u);
  return node & 0xffu;
}

uint coeffTokenCodeFor(uint left, uint above) {
  uint sum = left + above;
  uint nC = sum < kNoBlock ? (sum + 1u) / 2u : sum % kNoBlock;
  return nC < 2u ? 0u : nC < 4u ? 1u : nC < 8u ? 2u : 3u;
}

// Returns levelCode. The value is inexact only where level_prefix is an escape.
uint readLevelCode(uint suffixLength) {
  uint prefix = 0u;
  PXC_ROLLED
  while (prefix < 26u && readBit() == 0u) ++prefix;
  require(prefix < 26u);
  uint suffixSize = prefix >= 15u ? prefix - 3u : prefix == 14u && suffixLength == 0u ? 4u : suffixLength;
  return (prefix << suffixLength) + readBits(suffixSize);
}

void skipCavlcLevels(uint totalCoeff, uint trailingOnes) {
  readBits(trailingOnes);
  uint suffixLength = totalCoeff > 10u && trailingOnes < 3u ? 1u : 0u;
  PXC_ROLLED
  for (uint i = trailingOnes; i < totalCoeff; ++i) {
    uint levelCode = readLevelCode(suffixLength) + (i == trailingOnes && trailingOnes < 3u ? 2u : 0u);
    if (suffixLength == 0u) suffixLength = 1u;
    if (levelCode / 2u + 1u > 3u << (suffixLength - 1u) && suffixLength < 6u) ++suffixLength;
  }
}

// Takes the coefficient counts of the neighbouring blocks, and returns this block's.
uint readCavlcBlock(uint category, uint left, uint above) {
  bool isChromaDc = category == kChromaDc;
  uint token = readCode(isChromaDc ? kChromaDcCoeffTokenCode : coeffTokenCodeFor(left, above));
  uint totalCoeff = token / 4u;
  if (totalCoeff == 0u) return 0u;
  skipCavlcLevels(totalCoeff, token % 4u);
  uint zerosLeft = 0u;
  if (totalCoeff < maxNumCoeffOf(category))
    zerosLeft = readCode((isChromaDc ? kChromaDcTotalZerosCodes : kTotalZerosCodes) + totalCoeff - 1u);
  require(totalCoeff + zerosLeft <= maxNumCoeffOf(category));
  PXC_ROLLED
  for (uint i = 1u; i < totalCoeff && zerosLeft > 0u && isReadOk(); ++i) {
    uint run = readCode(kRunBeforeCodes + (zerosLeft < 7u ? zerosLeft : 7u) - 1u);
    require(run <= zerosLeft);
    zerosLeft -= run;
  }
  return totalCoeff;
}
