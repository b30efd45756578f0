// Reads past an H.265 coding tree unit of an I slice (ITU-T H.265, 7.3.8.2 to 7.3.8.10). A shader cannot
// recurse, so each quadtree is walked by the z-order index of its smallest blocks. Include residual.inc
// first. The includer provides kMaxCbColumns words of `depthsAbove`, and kMaxPbsInCtbSide each of
// `depthsLeft`, `modesAbove` and `modesLeft`.

const uint kIntraPlanar = 0u;
const uint kIntraDc = 1u;
const uint kIntraVertical = 26u;

// The slice begins the picture, so only a tile's edge makes a neighbour unavailable. These are in pixels.
uint tileLeft;
uint tileTop;
bool slice_sao_luma_flag;
bool slice_sao_chroma_flag;
bool isCuQpDeltaCoded;
uint lumaModes;  // a byte for each quarter of the coding unit
uint chromaMode;

// The arithmetic code's last bit is a one, and zeros fill its byte.
void finishCabac() {
  require((heldByte >> heldBits & 1u) != 0u);
  require(readBits(heldBits) == 0u);
}

uint columnOf(uint z) { return (z & 1u) | (z >> 1 & 2u) | (z >> 2 & 4u); }

// Returns how many levels above the smallest blocks the largest one that starts at that index is.
uint levelsAt(uint z, uint maxLevels) {
  uint levels = 0u;
  PXC_ROLLED
  while (levels < maxLevels && (z >> 2u * levels) % 4u == 0u) ++levels;
  return levels;
}

void readSao(uint x, uint y) {
  uint candidates = flagOf(x > tileLeft) + flagOf(y > tileTop);
  PXC_ROLLED
  for (; candidates > 0u; --candidates) {
    if (decodeDecision(kSaoMergeContext) != 0u) return;
  }
  uint type = 0u;
  PXC_ROLLED
  for (uint component = flagOf(!slice_sao_luma_flag); component < (slice_sao_chroma_flag ? 3u : 1u);
       ++component) {
    if (component < 2u) type = decodeDecision(kSaoTypeContext) == 0u ? 0u : 1u + decodeBypass();
    if (type == 0u) continue;
    uint signs = 0u;
    PXC_ROLLED
    for (uint i = 0u; i < 4u; ++i)
      signs += flagOf(decodeBypassUnary((1u << (dataParams.bitDepth - 5u)) - 1u) != 0u);
    // A band offset has signs and a position, and an edge offset has a class.
    decodeBypassBits(type == 1u ? signs + 5u : component < 2u ? 2u : 0u);
  }
}

void readCuQpDelta() {
  uint magnitude = decodeUnary(kCuQpDeltaContexts, kCuQpDeltaContexts + 1u, 5u);
  uint length = magnitude == 5u ? decodeBypassUnary(8u) : 0u;
  magnitude += (1u << length) - 1u + decodeBypassBits(length);
  require(magnitude <= 26u + 3u * (dataParams.bitDepth - 8u));
  if (magnitude > 0u) decodeBypass();
  isCuQpDeltaCoded = true;
}

// `cbfChroma` has a bit for each component. Four luma blocks of 4x4 share chroma blocks, which follow the
// last.
void readTransformUnit(uint log2Size, uint depth, uint cbfChroma, uint z, uint lumaMode) {
  uint cbf = decodeDecision(kCbfLumaContexts + flagOf(depth == 0u)) | cbfChroma << 1;
  if (cbf != 0u && !isCuQpDeltaCoded) readCuQpDelta();
  if (log2Size == 2u && z % 4u != 3u) cbf &= 1u;
  PXC_ROLLED
  for (uint component = 0u; cbf >> component != 0u; ++component) {
    if ((cbf >> component & 1u) == 0u) continue;
    readResidualCoding(log2Size - flagOf(component > 0u && log2Size > 2u), component > 0u,
                       component > 0u ? chromaMode : lumaMode);
  }
}

bool readSplitTransformFlag(uint log2Size, uint depth, bool isNxN) {
  if (log2Size > dataParams.maxTbLog2Size || (isNxN && depth == 0u)) return true;
  if (log2Size == dataParams.minTbLog2Size ||
      depth >= dataParams.max_transform_hierarchy_depth_intra + flagOf(isNxN))
    return false;
  return decodeDecision(kSplitTransformContexts + 5u - log2Size) != 0u;
}

uint readCbfChroma(uint parent, uint depth) {
  uint cbf = 0u;
  PXC_ROLLED
  for (uint bit = 1u; bit <= 2u; ++bit) {
    if ((parent & bit) != 0u) cbf |= bit * decodeDecision(kCbfChromaContexts + depth);
  }
  return cbf;
}

void readTransformTree(uint log2CbSize, bool isNxN) {
  uint count = 1u << 2u * (log2CbSize - 2u);
  uint parents = 3u;  // two bits for each depth: its parent's cbf_cb and cbf_cr
  uint log2Size = log2CbSize;
  PXC_ROLLED
  for (uint z = 0u; z < count && canContinue();) {
    uint depth = log2CbSize - log2Size;
    bool isSplit = readSplitTransformFlag(log2Size, depth, isNxN);
    uint cbfChroma = parents >> 2u * depth & 3u;
    if (log2Size > 2u) cbfChroma = readCbfChroma(cbfChroma, depth);
    if (isSplit) {
      parents = (parents & ((4u << 2u * depth) - 1u)) | cbfChroma << 2u * (depth + 1u);
      --log2Size;
      continue;
    }
    readTransformUnit(log2Size, depth, cbfChroma, z, lumaModes >> 8u * (isNxN ? 4u * z / count : 0u) & 0xffu);
    z += 1u << 2u * (log2Size - 2u);
    log2Size = 2u + levelsAt(z, log2CbSize - 2u);
  }
}

// Returns candModeList (8.4.2), in a byte each.
uint candidateModesAt(uint x, uint y) {
  uint left = x > tileLeft ? modesLeft[y / 4u % kMaxPbsInCtbSide] : kIntraDc;
  uint above = y % (1u << dataParams.ctbLog2Size) > 0u ? modesAbove[x / 4u % kMaxPbsInCtbSide] : kIntraDc;
  if (left == above && left < 2u) return kIntraPlanar | kIntraDc << 8 | kIntraVertical << 16;
  if (left == above) return left | (2u + (left + 29u) % 32u) << 8 | (2u + (left - 1u) % 32u) << 16;
  uint third = left != kIntraPlanar && above != kIntraPlanar ? kIntraPlanar
               : left != kIntraDc && above != kIntraDc       ? kIntraDc
                                                             : kIntraVertical;
  return left | above << 8 | third << 16;
}

// rem_intra_luma_pred_mode counts only the modes that are not candidates.
uint remainingMode(uint index, uint candidates) {
  uint mode = index;
  PXC_ROLLED
  for (uint round = 0u; round < 3u; ++round) {
    mode = index + flagOf((candidates & 0xffu) <= mode) + flagOf((candidates >> 8 & 0xffu) <= mode) +
           flagOf(candidates >> 16 <= mode);
  }
  return mode;
}

void setMode(uint x, uint y, uint side, uint mode) {
  PXC_ROLLED
  for (uint i = 0u; i < side / 4u; ++i) {
    modesAbove[(x / 4u + i) % kMaxPbsInCtbSide] = mode;
    modesLeft[(y / 4u + i) % kMaxPbsInCtbSide] = mode;
  }
}

void readPredModes(uint x0, uint y0, uint log2CbSize, bool isNxN) {
  uint count = isNxN ? 4u : 1u;
  uint side = 1u << (log2CbSize - flagOf(isNxN));
  uint usesCandidate = 0u;
  PXC_ROLLED
  for (uint i = 0u; i < count; ++i) usesCandidate |= decodeDecision(kPrevIntraLumaPredContext) << i;
  lumaModes = 0u;
  PXC_ROLLED
  for (uint i = 0u; i < count; ++i) {
    uint x = x0 + i % 2u * side;
    uint y = y0 + i / 2u * side;
    uint candidates = candidateModesAt(x, y);
    uint mode = (usesCandidate >> i & 1u) != 0u ? candidates >> 8u * decodeBypassUnary(2u) & 0xffu
                                                : remainingMode(decodeBypassBits(5u), candidates);
    setMode(x, y, side, mode);
    lumaModes |= mode << 8u * i;
  }
  chromaMode = lumaModes & 0xffu;
  if (decodeDecision(kIntraChromaPredModeContext) == 0u) return;
  // Table 8-2 has the planar, vertical, horizontal and DC modes, and 34 in place of the luma's own.
  uint named = 0x010a1a00u >> 8u * decodeBypassBits(2u) & 0xffu;
  chromaMode = named == chromaMode ? 34u : named;
}

void skipPcmSamples(uint side) {
  finishCabac();
  PXC_ROLLED
  for (uint i = 0u; i < side * side / 16u * dataParams.pcmBitsForTwoPixels; ++i) {
    readBit();
    heldBits = 0u;
  }
  startCabac();
}

void readCodingUnit(uint x, uint y, uint log2Size) {
  cu_transquant_bypass_flag =
      dataParams.transquant_bypass_enabled_flag != 0u && decodeDecision(kTransquantBypassContext) != 0u;
  bool isNxN = log2Size == dataParams.minCbLog2Size && decodeDecision(kPartModeContext) == 0u;
  bool mayBePcm =
      !isNxN && log2Size >= dataParams.log2MinIpcmCbSize && log2Size <= dataParams.log2MaxIpcmCbSize;
  if (mayBePcm && decodeTerminate()) {
    skipPcmSamples(1u << log2Size);
    setMode(x, y, 1u << log2Size, kIntraDc);
    return;
  }
  readPredModes(x, y, log2Size, isNxN);
  readTransformTree(log2Size, isNxN);
}

bool readSplitCuFlag(uint x, uint y, uint log2Size) {
  if (log2Size == dataParams.minCbLog2Size) return false;
  if (x + (1u << log2Size) > dataParams.width || y + (1u << log2Size) > dataParams.height) return true;
  uint depth = dataParams.ctbLog2Size - log2Size;
  return decodeDecision(kSplitCuContexts + flagOf(x > tileLeft && depthsLeft[y / 8u % 8u] > depth) +
                        flagOf(y > tileTop && depthsAbove[x / 8u] > depth)) != 0u;
}

void readCodingTreeUnit(uint x0, uint y0) {
  if (slice_sao_luma_flag || slice_sao_chroma_flag) readSao(x0, y0);
  uint levels = dataParams.ctbLog2Size - 3u;
  uint log2Size = dataParams.ctbLog2Size;
  PXC_ROLLED
  for (uint z = 0u; z < 1u << 2u * levels && canContinue();) {
    uint x = x0 + 8u * columnOf(z);
    uint y = y0 + 8u * columnOf(z >> 1);
    if (x < dataParams.width && y < dataParams.height) {
      if (log2Size >= dataParams.log2MinCuQpDeltaSize)
        isCuQpDeltaCoded = dataParams.cu_qp_delta_enabled_flag == 0u;
      if (readSplitCuFlag(x, y, log2Size)) {
        --log2Size;
        continue;
      }
      readCodingUnit(x, y, log2Size);
      PXC_ROLLED
      for (uint i = 0u; i < 1u << (log2Size - 3u); ++i) {
        depthsAbove[x / 8u + i] = dataParams.ctbLog2Size - log2Size;
        depthsLeft[y / 8u % 8u + i] = dataParams.ctbLog2Size - log2Size;
      }
    }
    z += 1u << 2u * (log2Size - 3u);
    log2Size = 3u + levelsAt(z, levels);
  }
}
