// Parses the slice header of a progressive 4:2:0 H.264 picture (ITU-T H.264, 7.3.3), as far as
// dec_ref_pic_marking. Include nal_reader.inc first. The includer provides `sliceParams`, by PPS id, and
// `header`, all zeros. Timing: it branches on the header's fields, which the host is then told. It never sees
// a key.

void skipRefPicListModification(uint numRefIdxActive, uint log2MaxFrameNum) {
  if (!readFlag()) return;
  PXC_ROLLED
  for (uint i = 0u; isReadOk() && readUe(3u) != 3u; ++i) {
    require(i < numRefIdxActive);
    readUe((1u << log2MaxFrameNum) - 1u);
  }
}

// Each reference may have a weight and an offset for luma, and then for both chroma planes.
void skipPredWeightTable(uint numRefIdxActive) {
  readUe(7u);
  readUe(7u);
  PXC_ROLLED
  for (uint i = 0u; i < 2u * numRefIdxActive && isReadOk(); ++i) {
    PXC_ROLLED
    for (uint left = readBit() * (2u << i % 2u); left > 0u; --left) readSe(128u);
  }
}

void skipReferenceLists(uint type, SliceParams params) {
  bool isB = type == kSliceB;
  uint firstCount = params.numRefIdxDefaultActive[0];
  uint secondCount = isB ? params.numRefIdxDefaultActive[1] : 0u;
  if (isB) readFlag();
  if (readFlag()) {
    firstCount = readUe(31u) + 1u;
    if (isB) secondCount = readUe(31u) + 1u;
  }
  skipRefPicListModification(firstCount, params.log2MaxFrameNum);
  if (isB) skipRefPicListModification(secondCount, params.log2MaxFrameNum);
  if ((isB ? params.hasExplicitBipredWeights : params.weighted_pred_flag) != 0u)
    skipPredWeightTable(firstCount + secondCount);
}

void readMmcos(uint log2MaxFrameNum) {
  PXC_ROLLED
  for (uint i = 0u; isReadOk(); ++i) {
    uint operation = readUe(kMmcoCurrentToLongTerm);
    require(operation == 0u || i < kMaxMmcos);
    if (operation == 0u || i == kMaxMmcos) return;
    header.mmcoCount = i + 1u;
    header.mmcos[i].memory_management_control_operation = operation;
    if (operation == kMmcoUnmarkShortTerm || operation == kMmcoShortToLongTerm)
      header.mmcos[i].differenceOfPicNums = readUe((1u << log2MaxFrameNum) - 1u) + 1u;
    if (operation != kMmcoUnmarkShortTerm && operation != kMmcoReset)
      header.mmcos[i].longTermIndex = readUe(operation == kMmcoSetMaxLongTermIdx ? 16u : 15u);
  }
}

void readDecRefPicMarking(bool isIdr, uint log2MaxFrameNum) {
  bool flag = readFlag();
  if (isIdr) {
    header.long_term_reference_flag = readBit();
  } else if (flag) {
    header.adaptive_ref_pic_marking_mode_flag = 1u;
    readMmcos(log2MaxFrameNum);
  }
}

void readPicOrderCnt(SliceParams params) {
  const uint kMaxDelta = 0x7fffffffu;
  if (params.pic_order_cnt_type == 0u) header.pic_order_cnt_lsb = readBits(params.log2MaxPicOrderCntLsb);
  if (params.hasDeltaPicOrderCnt != 0u) header.delta_pic_order_cnt0 = readSe(kMaxDelta);
  if (params.hasDeltaPicOrderCntBottom != 0u) header.delta_pic_order_cnt_bottom = readSe(kMaxDelta);
}

void readSliceHeader(uint size) {
  startReading(size);
  uint first = readBits(8u);
  bool isIdr = (first & 31u) == kNalIdrSlice;
  bool isReference = first >> 5 != 0u;
  uint first_mb_in_slice = readUe(1u << 20);
  uint type = readUe(9u) % 5u;
  uint pic_parameter_set_id = readUe(kPpsCount - 1u);
  SliceParams params = sliceParams[pic_parameter_set_id];
  uint frameNum = readBits(params.log2MaxFrameNum);
  require(first < 128u && params.known != 0u && first_mb_in_slice < params.picSizeInMbs && type <= kSliceI);
  require(!isIdr || (isReference && type == kSliceI && frameNum == 0u));

  if (isIdr) header.idr_pic_id = readUe(65535u);
  readPicOrderCnt(params);
  if (params.redundant_pic_cnt_present_flag != 0u) header.redundant_pic_cnt = readUe(127u);
  if (type != kSliceI) skipReferenceLists(type, params);
  if (isReference) readDecRefPicMarking(isIdr, params.log2MaxFrameNum);

  header.status = outOfRange ? kHeaderMalformed : isPastEnd ? kHeaderTruncated : kHeaderRead;
  header.size = bytesRead;
  header.isIdr = isIdr ? 1u : 0u;
  header.isReference = isReference ? 1u : 0u;
  header.first_mb_in_slice = first_mb_in_slice;
  header.sliceType = type;
  header.pic_parameter_set_id = pic_parameter_set_id;
  header.frame_num = frameNum;
}
