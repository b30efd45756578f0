// The syntax of a CABAC residual block (ITU-T H.264, 7.3.5.3.3). Include codec/kernels/cabac.inc first.

// The values of ctxBlockCat.
const uint kLumaDc = 0u;
const uint kLumaAc = 1u;
const uint kLuma4x4 = 2u;
const uint kChromaDc = 3u;
const uint kChromaAc = 4u;
const uint kLuma8x8 = 5u;

uint maxNumCoeffOf(uint category) {
  if (category == kLuma8x8) return 64u;
  return category == kChromaDc ? 4u : category == kLumaAc || category == kChromaAc ? 15u : 16u;
}

// Table 9-40's offsets for the first five categories, in six bits each.
const uint kSignificanceOffsets = 15u << 6 | 29u << 12 | 44u << 18 | 47u << 24;
const uint kLevelOffsets = 10u << 6 | 20u << 12 | 30u << 18 | 39u << 24;

uint significanceCtxIdx(uint category, uint position, bool isLast) {
  if (category == kLuma8x8) {
    return (isLast ? 417u : 402u) +
           entropyTables[(isLast ? kLastSignificantCoeffIncAt : kSignificantCoeffIncAt) + position];
  }
  return (isLast ? 166u : 105u) + (kSignificanceOffsets >> 6u * category & 63u) + position;
}

void skipLevelSuffix() {
  uint length = 0u;
  PXC_ROLLED
  while (length < 16u && decodeBypass() != 0u) ++length;
  require(length < 16u);
  PXC_ROLLED
  for (; length > 0u; --length) decodeBypass();
}

void skipCabacLevels(uint category, uint count) {
  uint first = category == kLuma8x8 ? 426u : 227u + (kLevelOffsets >> 6u * category & 63u);
  uint ones = 0u;
  uint larger = 0u;
  PXC_ROLLED
  for (uint i = 0u; i < count; ++i) {
    uint firstInc = larger > 0u ? 0u : ones < 3u ? ones + 1u : 4u;
    uint level = decodeUnary(first + firstInc, first + 5u + (larger < 4u ? larger : 4u), 14u);
    if (level == 14u) skipLevelSuffix();
    decodeBypass();
    ones += level == 0u ? 1u : 0u;
    larger += level == 0u ? 0u : 1u;
  }
}

// Takes the coefficient counts of the neighbouring blocks, and returns this block's.
uint readCabacBlock(uint category, uint left, uint above) {
  uint codedInc = (left != 0u ? 1u : 0u) + (above != 0u ? 2u : 0u);
  if (category != kLuma8x8 && decodeDecision(85u + 4u * category + codedInc) == 0u) return 0u;
  uint count = 1u;
  PXC_ROLLED
  for (uint position = 0u; position + 1u < maxNumCoeffOf(category); ++position) {
    if (decodeDecision(significanceCtxIdx(category, position, false)) == 0u) continue;
    if (decodeDecision(significanceCtxIdx(category, position, true)) != 0u) break;
    ++count;
  }
  skipCabacLevels(category, count);
  return count;
}
