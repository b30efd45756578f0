// Parses the slice header of a progressive 4:2:0 H.264 picture (ITU-T H.264, 7.3.3), as far as
// dec_ref_pic_marking. Include nal_reader.inc first. The includer provides `sliceParams`, by PPS id, and
// `header`, all zeros. Timing: it branches on the header's fields, which the host is then told. It never sees
// a key.

void skipListChanges(uint referenceCount, uint frameNumberBits) {
  if (!readFlag()) return;
  PXC_ROLLED
  for (uint i = 0u; isReadingWell() && readUnsigned(3u) != 3u; ++i) {
    require(i < referenceCount);
    readUnsigned((1u << frameNumberBits) - 1u);
  }
}

// Each reference may have a weight and an offset for luma, and then for both chroma planes.
void skipWeights(uint referenceCount) {
  readUnsigned(7u);
  readUnsigned(7u);
  PXC_ROLLED
  for (uint i = 0u; i < 2u * referenceCount && isReadingWell(); ++i) {
    PXC_ROLLED
    for (uint left = readBit() * (2u << i % 2u); left > 0u; --left) readSigned(128u);
  }
}

void skipReferenceLists(uint type, SliceRules rules) {
  bool isB = type == kSliceB;
  uint firstCount = rules.referenceCounts[0];
  uint secondCount = isB ? rules.referenceCounts[1] : 0u;
  if (isB) readFlag();
  if (readFlag()) {
    firstCount = readUnsigned(31u) + 1u;
    if (isB) secondCount = readUnsigned(31u) + 1u;
  }
  skipListChanges(firstCount, rules.frameNumberBits);
  if (isB) skipListChanges(secondCount, rules.frameNumberBits);
  if ((isB ? rules.weighsB : rules.weighsP) != 0u) skipWeights(firstCount + secondCount);
}

void readMarkingSteps(uint frameNumberBits) {
  PXC_ROLLED
  for (uint i = 0u; isReadingWell(); ++i) {
    uint operation = readUnsigned(kKeepAsLongTerm);
    require(operation == 0u || i < kMaxMarkingSteps);
    if (operation == 0u || i == kMaxMarkingSteps) return;
    header.stepCount = i + 1u;
    header.steps[i].operation = operation;
    if (operation == kForgetShortTerm || operation == kMakeLongTerm)
      header.steps[i].distance = readUnsigned((1u << frameNumberBits) - 1u) + 1u;
    if (operation != kForgetShortTerm && operation != kForgetAll)
      header.steps[i].index = readUnsigned(operation == kLimitLongTerm ? 16u : 15u);
  }
}

void readMarking(bool isIdr, uint frameNumberBits) {
  bool flag = readFlag();
  if (isIdr) {
    header.isLongTerm = readBit();
  } else if (flag) {
    header.marksItself = 1u;
    readMarkingSteps(frameNumberBits);
  }
}

void readOrder(SliceRules rules) {
  const uint kLargest = 0x7fffffffu;
  if (rules.orderType == 0u) header.orderLow = readBits(rules.orderBits);
  if (rules.hasOrderDelta != 0u) header.orderDelta = readSigned(kLargest);
  if (rules.hasBottomOrder != 0u) header.bottomOrderDelta = readSigned(kLargest);
}

void readSliceHeader(uint size) {
  startReading(size);
  uint first = readBits(8u);
  bool isIdr = (first & 31u) == kIdrUnit;
  bool isReference = first >> 5 != 0u;
  uint firstMacroblock = readUnsigned(1u << 20);
  uint type = readUnsigned(9u) % 5u;
  uint ppsId = readUnsigned(kPpsCount - 1u);
  SliceRules rules = sliceRules[ppsId];
  uint frameNumber = readBits(rules.frameNumberBits);
  require(first < 128u && rules.known != 0u && firstMacroblock < rules.macroblocks && type <= kSliceI);
  require(!isIdr || (isReference && type == kSliceI && frameNumber == 0u));

  if (isIdr) header.idrId = readUnsigned(65535u);
  readOrder(rules);
  if (rules.hasRedundantCount != 0u) header.redundantCount = readUnsigned(127u);
  if (type != kSliceI) skipReferenceLists(type, rules);
  if (isReference) readMarking(isIdr, rules.frameNumberBits);

  header.status = outOfRange ? kHeaderMalformed : ranOut ? kHeaderCutShort : kHeaderRead;
  header.size = bytesRead;
  header.isIdr = isIdr ? 1u : 0u;
  header.isReference = isReference ? 1u : 0u;
  header.firstMacroblock = firstMacroblock;
  header.type = type;
  header.ppsId = ppsId;
  header.frameNumber = frameNumber;
}
