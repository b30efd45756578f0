// Checks that an H.264 I slice keeps to the syntax of its data (ITU-T H.264, 7.3.4 and 7.3.5), and makes no
// picture. What a wrong key gives soon predicts from outside the slice, or ends at the wrong macroblock.
// Include slice_header.inc and cavlc.inc first. The includer provides `dataParams`, and kNeighbourWords of
// `neighbours`. Timing: it branches on the picture's data, as a decoder does. It never sees a key.

// A column's record has a byte for each of these fields. They describe the blocks that border the next
// macroblock.
const uint kLumaCounts = 0u;    // four bytes
const uint kChromaCounts = 4u;  // two for each component
const uint kDcCounts = 8u;      // one for each component
const uint kIsNotNxN = 11u;
const uint kPredModes = 12u;  // four bytes
const uint kHasTransform8x8 = 16u;
const uint kHasChromaPredMode = 17u;
const uint kCodedBlockPattern = 18u;

const uint kDcPredMode = 2u;
const uint kNoPredMode = 15u;
const uint kMbTypeNxN = 0u;
const uint kMbTypePcm = 25u;
const uint kEachByte = 0x01010101u;

uint mbColumn;
bool hasLeft;
bool hasAbove;
bool hadQpDelta;

uint fieldOf(uint column, uint field) {
  return neighbours[5u * column + field / 4u] >> 8u * (field % 4u) & 0xffu;
}
uint leftField(uint field) { return fieldOf(kLeftColumn, field); }
uint aboveField(uint field) { return fieldOf(mbColumn, field); }

// Sets `count` consecutive fields, one or two, to the same value.
void setFields(uint column, uint field, uint count, uint value) {
  uint mask = (count == 2u ? 0xffffu : 0xffu) << 8u * (field % 4u);
  uint at = 5u * column + field / 4u;
  neighbours[at] = (neighbours[at] & ~mask) | (kEachByte * value & mask);
}

void setBothFields(uint field, uint value) {
  setFields(kLeftColumn, field, 1u, value);
  setFields(mbColumn, field, 1u, value);
}

void fillColumn(uint column, uint count, uint isNotNxN, uint predMode, uint pattern) {
  uint first = 5u * column;
  neighbours[first] = kEachByte * count;
  neighbours[first + 1u] = kEachByte * count;
  neighbours[first + 2u] = (kEachByte >> 8) * count | isNotNxN << 24;
  neighbours[first + 3u] = kEachByte * predMode;
  neighbours[first + 4u] = pattern << 16;
}

bool usesCabac() { return dataParams.entropy_coding_mode_flag != 0u; }

// These return the position, in blocks, of a luma4x4BlkIdx in its macroblock.
uint blockX(uint block) { return (block & 1u) | (block >> 1 & 2u); }
uint blockY(uint block) { return blockX(block >> 1); }

// Reads CABAC bins that share a context, least significant first, or plain bits with CAVLC.
uint readBins(uint ctxIdx, uint count) {
  uint value = 0u;
  PXC_ROLLED
  for (uint i = 0u; i < count; ++i)
    value = usesCabac() ? value | decodeDecision(ctxIdx) << i : value << 1 | readBit();
  return value;
}

uint readMbType() {
  if (!usesCabac()) return readUe(kMbTypePcm);
  if (decodeDecision(3u + leftField(kIsNotNxN) + aboveField(kIsNotNxN)) == 0u) return kMbTypeNxN;
  if (decodeTerminate()) return kMbTypePcm;
  uint type = 1u + 12u * decodeDecision(6u);
  type += 4u * decodeUnary(7u, 8u, 2u);
  type += 2u * decodeDecision(9u);
  return type + decodeDecision(10u);
}

void skipPcmSamples() {
  readBits(heldBits);
  PXC_ROLLED
  for (uint i = 0u; i < 384u; ++i) {
    readBit();
    heldBits = 0u;
  }
  if (usesCabac()) startCabac();
  fillColumn(kLeftColumn, 16u, 1u, kDcPredMode, 0x2fu);
  fillColumn(mbColumn, 16u, 1u, kDcPredMode, 0x2fu);
  hadQpDelta = false;
}

// Each mask has a bit for each mode that predicts from that side.
void requireNeighbours(uint mode, uint needsLeft, uint needsAbove, uint x, uint y) {
  require(hasLeft || x > 0u || (needsLeft >> mode & 1u) == 0u);
  require(hasAbove || y > 0u || (needsAbove >> mode & 1u) == 0u);
}

// `side` is 1 for 4x4 blocks, and 2 for 8x8 ones.
void readPredModes(uint side) {
  PXC_ROLLED
  for (uint block = 0u; block < 16u; block += side * side) {
    uint left = leftField(kPredModes + blockY(block));
    uint above = aboveField(kPredModes + blockX(block));
    uint mode = left == kNoPredMode || above == kNoPredMode ? kDcPredMode : left < above ? left : above;
    if (readBins(68u, 1u) == 0u) {
      uint other = readBins(69u, 3u);
      mode = other < mode ? other : other + 1u;
    }
    requireNeighbours(mode, 0x172u, 0xf9u, blockX(block), blockY(block));
    setFields(kLeftColumn, kPredModes + blockY(block), side, mode);
    setFields(mbColumn, kPredModes + blockX(block), side, mode);
  }
}

void readChromaPredMode() {
  uint mode = usesCabac()
                  ? decodeUnary(64u + leftField(kHasChromaPredMode) + aboveField(kHasChromaPredMode), 67u, 3u)
                  : readUe(3u);
  requireNeighbours(mode, 0xau, 0xcu, 0u, 0u);
  setBothFields(kHasChromaPredMode, flagOf(mode != 0u));
}

uint readCodedBlockPattern() {
  if (!usesCabac()) return entropyTables[kCodedBlockPatternsAt + readUe(47u)];
  uint left = leftField(kCodedBlockPattern);
  uint above = aboveField(kCodedBlockPattern);
  uint pattern = 0u;
  PXC_ROLLED
  for (uint block = 0u; block < 4u; ++block) {
    uint leftBit = ((block & 1u) != 0u ? pattern : left) >> (block ^ 1u) & 1u;
    uint aboveBit = ((block & 2u) != 0u ? pattern : above) >> (block ^ 2u) & 1u;
    pattern |= decodeDecision(76u - leftBit - 2u * aboveBit) << block;
  }
  return pattern | decodeUnary(77u + flagOf(left >= 16u) + 2u * flagOf(above >= 16u),
                               81u + (left >> 5) + 2u * (above >> 5), 2u)
                       << 4;
}

void readQpDelta() {
  uint code = usesCabac() ? decodeUnary(60u + flagOf(hadQpDelta), 62u, 2u) : readUe(52u);
  if (usesCabac() && code == 2u) code += decodeUnary(63u, 63u, 51u);
  require(code <= 52u);
  hadQpDelta = code != 0u;
}

// The luma DC block, 16 luma blocks, two chroma DC blocks and 8 chroma AC blocks.
const uint kFirstChromaDcBlock = 17u;
const uint kFirstChromaAcBlock = 19u;
const uint kBlockCount = 27u;

uint categoryOf(uint block, uint lumaCategory) {
  if (block == 0u) return kLumaDc;
  return block < kFirstChromaDcBlock ? lumaCategory : block < kFirstChromaAcBlock ? kChromaDc : kChromaAc;
}

bool isCoded(uint block, uint lumaCategory, uint pattern) {
  if (block == 0u) return lumaCategory == kLumaAc;
  if (block < kFirstChromaDcBlock) return (pattern >> (block - 1u) / 4u & 1u) != 0u;
  return pattern >> 4 >= (block < kFirstChromaAcBlock ? 1u : 2u);
}

// Returns the field that holds the block's coefficient count, in the left record or in the one above.
uint countFieldOf(uint block, bool isLeft) {
  if (block == 0u) return kDcCounts;
  if (block < kFirstChromaDcBlock) return kLumaCounts + (isLeft ? blockY(block - 1u) : blockX(block - 1u));
  if (block < kFirstChromaAcBlock) return kDcCounts + 1u + block - kFirstChromaDcBlock;
  uint index = block - kFirstChromaAcBlock;
  return kChromaCounts + 2u * (index / 4u) + (isLeft ? index >> 1 : index) % 2u;
}

uint readBlock(uint block, uint category) {
  // CAVLC takes the luma DC block's context from the first luma block.
  uint contextBlock = !usesCabac() && block == 0u ? 1u : block;
  uint left = leftField(countFieldOf(contextBlock, true));
  uint above = aboveField(countFieldOf(contextBlock, false));
  return usesCabac() ? readCabacBlock(category, left, above) : readCavlcBlock(category, left, above);
}

void readResidual(uint lumaCategory, uint pattern) {
  uint side = 1u;
  PXC_ROLLED
  for (uint block = 0u; block < kBlockCount && canContinue(); block += side * side) {
    uint category = categoryOf(block, lumaCategory);
    uint count = isCoded(block, lumaCategory, pattern) ? readBlock(block, category) : 0u;
    side = category == kLuma8x8 ? 2u : 1u;
    setFields(kLeftColumn, countFieldOf(block, true), side, count);
    setFields(mbColumn, countFieldOf(block, false), side, count);
  }
}

void readMacroblock() {
  uint type = readMbType();
  if (type == kMbTypePcm) {
    skipPcmSamples();
    return;
  }
  bool isNxN = type == kMbTypeNxN;
  uint is8x8 = isNxN && dataParams.transform_8x8_mode_flag != 0u
                   ? readBins(399u + leftField(kHasTransform8x8) + aboveField(kHasTransform8x8), 1u)
                   : 0u;
  if (isNxN) {
    readPredModes(1u + is8x8);
  } else {
    requireNeighbours((type - 1u) % 4u, 0xau, 0x9u, 0u, 0u);
    neighbours[5u * kLeftColumn + kPredModes / 4u] = kEachByte * kDcPredMode;
    neighbours[5u * mbColumn + kPredModes / 4u] = kEachByte * kDcPredMode;
  }
  readChromaPredMode();
  uint pattern = isNxN ? readCodedBlockPattern() : (type > 12u ? 15u : 0u) | (type - 1u) / 4u % 3u << 4;
  setBothFields(kIsNotNxN, flagOf(!isNxN));
  setBothFields(kHasTransform8x8, is8x8);
  setBothFields(kCodedBlockPattern, pattern);
  if (!isNxN || pattern != 0u) {
    readQpDelta();
  } else {
    hadQpDelta = false;
  }
  // CAVLC codes an 8x8 block as four of 4x4.
  readResidual(!isNxN ? kLumaAc : is8x8 != 0u && usesCabac() ? kLuma8x8 : kLuma4x4, pattern);
}

void finishSliceHeader() {
  int sliceQp = dataParams.picInitQp + readSe(51u);
  require(sliceQp >= 0 && sliceQp <= 51);
  if (dataParams.deblocking_filter_control_present_flag != 0u && readUe(2u) != 1u) {
    readSe(6u);
    readSe(6u);
  }
  if (!usesCabac()) return;
  readBits(heldBits);
  initContexts(sliceQp);
  startCabac();
}

void readSliceEnd(bool isLast) {
  if (usesCabac()) {
    require(decodeTerminate() == isLast);
  } else if (isLast) {
    require(readFlag());
    require(readBits(heldBits) == 0u && (bytesRead == nalSize || nalByte(bytesRead) == 0u));
  }
}

// Only an I slice's data is checked. A slice of another type passes if its header does.
bool isWellFormedSlice(uint size) {
  readSliceHeader(size);
  if (header.status != kHeaderRead) return false;
  if (header.sliceType != kSliceI) return true;
  steps = 0u;
  hadQpDelta = false;
  finishSliceHeader();
  PXC_ROLLED
  for (uint address = header.first_mb_in_slice; address < dataParams.endMbAddr && canContinue(); ++address) {
    mbColumn = address % dataParams.widthInMbs;
    hasLeft = mbColumn > 0u && address > header.first_mb_in_slice;
    hasAbove = address >= header.first_mb_in_slice + dataParams.widthInMbs;
    if (!hasLeft) fillColumn(kLeftColumn, kNoBlock, 0u, kNoPredMode, 15u);
    if (!hasAbove) fillColumn(mbColumn, kNoBlock, 0u, kNoPredMode, 15u);
    readMacroblock();
    steps += kBlockCount;
    if (canContinue()) readSliceEnd(address + 1u == dataParams.endMbAddr);
  }
  return isReadOk();
}
