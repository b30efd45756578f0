// Reads past an H.265 residual block of an intra coding unit (ITU-T H.265, 7.3.8.11 and 9.3.4.2). Include
// codec/kernels/cabac.inc first. The includer provides `dataParams`.

const uint kVerticalScan = 2u;

bool cu_transquant_bypass_flag;
uint blockLog2Size;
uint scanIdx;
bool isChroma;
uint greater1Ctx;

uint lesserOf(uint a, uint b) { return a < b ? a : b; }

uint decodeBypassBits(uint count) {
  uint value = 0u;
  PXC_ROLLED
  for (uint i = 0u; i < count; ++i) value = value << 1 | decodeBypass();
  return value;
}

uint decodeBypassUnary(uint maxValue) {
  uint value = 0u;
  PXC_ROLLED
  while (value < maxValue && decodeBypass() != 0u) ++value;
  return value;
}

uint scanWord(uint log2Side, uint at) {
  return entropyTables[kScanOrdersAt + 64u * (3u * log2Side + scanIdx) + at];
}

// Returns the last significant coefficient's x, and its y in the next byte.
uint readLastPosition() {
  uint offset = isChroma ? 15u : 3u * (blockLog2Size - 2u) + (blockLog2Size - 1u) / 4u;
  uint shift = isChroma ? blockLog2Size - 2u : (blockLog2Size + 1u) / 4u;
  uint prefixes = 0u;
  PXC_ROLLED
  for (uint axis = 0u; axis < 2u; ++axis) {
    uint first = (axis == 0u ? kLastXContexts : kLastYContexts) + offset;
    uint prefix = 0u;
    PXC_ROLLED
    while (prefix < 2u * blockLog2Size - 1u && decodeDecision(first + (prefix >> shift)) != 0u) ++prefix;
    prefixes |= prefix << 8u * axis;
  }
  uint position = 0u;
  PXC_ROLLED
  for (uint axis = 0u; axis < 2u; ++axis) {
    uint value = prefixes >> 8u * axis & 0xffu;
    if (value > 3u) value = ((2u + value % 2u) << (value / 2u - 1u)) + decodeBypassBits(value / 2u - 1u);
    position |= value << 8u * (scanIdx == kVerticalScan ? 1u - axis : axis);
  }
  return position;
}

// prevCsbf has a bit for the sub-block on the right, and one for that below.
uint sigCtxOf(bool isFirstSubBlock, uint position, uint prevCsbf) {
  uint x = position % 8u;
  uint y = position / 8u;
  if (blockLog2Size == 2u) return entropyTables[kCtxIdxMapAt + 4u * y + x];
  if (isFirstSubBlock && position == 0u) return 0u;
  uint distance = prevCsbf == 0u ? (x + y + 1u) / 2u : prevCsbf == 1u ? y : prevCsbf == 2u ? x : 0u;
  uint sigCtx = 2u - lesserOf(distance, 2u);
  if (isChroma) return sigCtx + (blockLog2Size == 3u ? 9u : 12u);
  return sigCtx + (isFirstSubBlock ? 0u : 3u) + (blockLog2Size > 3u ? 21u : scanIdx == 0u ? 9u : 15u);
}

// Reads coeff_abs_level_remaining. No level of 16 bits has so long a prefix as this allows.
uint readRemainingLevel(uint riceParam) {
  uint prefix = decodeBypassUnary(20u);
  uint extra = prefix > 3u ? prefix - 3u : 0u;
  return ((prefix > 3u ? (1u << extra) + 2u : prefix) << riceParam) + decodeBypassBits(extra + riceParam);
}

void readLevels(bool isFirstSubBlock, uint count, bool hidesSign) {
  uint ctxSet = (isChroma ? 4u : isFirstSubBlock ? 0u : 2u) + flagOf(greater1Ctx == 0u);
  greater1Ctx = 1u;
  uint greater1Mask = 0u;
  PXC_ROLLED
  for (uint i = 0u; i < lesserOf(count, 8u); ++i) {
    uint flag = decodeDecision(kGreater1Contexts + 4u * ctxSet + greater1Ctx);
    greater1Mask |= flag << i;
    greater1Ctx = flag != 0u || greater1Ctx == 0u ? 0u : lesserOf(greater1Ctx + 1u, 3u);
  }
  uint greater2Mask = greater1Mask & ~(greater1Mask - 1u);
  bool isGreater2 = greater2Mask != 0u && decodeDecision(kGreater2Contexts + ctxSet) != 0u;
  decodeBypassBits(count - flagOf(hidesSign));

  uint remainingMask = 0xff00u | (isGreater2 ? greater1Mask : greater1Mask & ~greater2Mask);
  uint riceParam = 0u;
  PXC_ROLLED
  for (uint i = 0u; i < count; ++i) {
    if ((remainingMask >> i & 1u) == 0u) continue;
    uint level = 1u + (greater1Mask >> i & 1u) + (greater2Mask >> i & 1u) + readRemainingLevel(riceParam);
    require(level <= 32768u);
    if (level > 3u << riceParam && riceParam < 4u) ++riceParam;
  }
}

// `end` is the index of the block's last significant coefficient, or 16 in any other sub-block.
void readSubBlock(bool isFirstSubBlock, uint end, uint prevCsbf) {
  uint count = flagOf(end < 16u);
  uint highest = end;
  uint lowest = end;
  PXC_ROLLED
  for (uint n = end; n-- > 0u;) {
    uint sigCtx = sigCtxOf(isFirstSubBlock, scanWord(2u, n) & 0xffu, prevCsbf);
    bool isInferred = n == 0u && count == 0u && !isFirstSubBlock;
    if (!isInferred && decodeDecision(kSigCoeffContexts + (isChroma ? 27u : 0u) + sigCtx) == 0u) continue;
    if (count++ == 0u) highest = n;
    lowest = n;
  }
  bool mayHideSign = dataParams.sign_data_hiding_enabled_flag != 0u && !cu_transquant_bypass_flag;
  if (count > 0u) readLevels(isFirstSubBlock, count, mayHideSign && highest - lowest > 3u);
}

uint scanIdxOf(uint predMode) {
  if (blockLog2Size > (isChroma ? 2u : 3u)) return 0u;
  return predMode >= 6u && predMode <= 14u ? kVerticalScan : flagOf(predMode >= 22u && predMode <= 30u);
}

void readResidualCoding(uint log2Size, bool isChromaBlock, uint predMode) {
  blockLog2Size = log2Size;
  isChroma = isChromaBlock;
  scanIdx = scanIdxOf(predMode);
  greater1Ctx = 1u;
  if (dataParams.transform_skip_enabled_flag != 0u && !cu_transquant_bypass_flag && log2Size == 2u)
    decodeDecision(kTransformSkipContexts + flagOf(isChroma));
  uint last = readLastPosition();
  uint lastSubBlock = scanWord(log2Size - 2u, (last >> 2 & 7u) + 8u * (last >> 10)) >> 8;
  uint lastScanPos = scanWord(2u, (last & 3u) + 8u * (last >> 8 & 3u)) >> 8;

  // Each scan goes backwards along rows and columns, so a row's latest sub-block is the next one's neighbour.
  uint codedRows = 0u;
  uint codedColumns = 0u;
  PXC_ROLLED
  for (uint i = lastSubBlock + 1u; i-- > 0u;) {
    uint x = scanWord(log2Size - 2u, i) & 7u;
    uint y = scanWord(log2Size - 2u, i) >> 3 & 7u;
    uint prevCsbf = (codedRows >> y & 1u) + 2u * (codedColumns >> x & 1u);
    uint ctxIdx = kCodedSubBlockContexts + (isChroma ? 2u : 0u) + flagOf(prevCsbf != 0u);
    uint isCoded = i == lastSubBlock || i == 0u ? 1u : decodeDecision(ctxIdx);
    codedRows = (codedRows & ~(1u << y)) | isCoded << y;
    codedColumns = (codedColumns & ~(1u << x)) | isCoded << x;
    if (isCoded != 0u) readSubBlock(i == 0u, i == lastSubBlock ? lastScanPos : 16u, prevCsbf);
  }
}
