// Parses the header of the first slice segment of a 4:2:0 H.265 picture (ITU-T H.265, 7.3.6.1), as far as its
// long-term pictures. Include nal_reader.inc first. The includer provides `sliceParams`, by PPS id, and
// `header`, all zeros. Timing: it branches on the header's fields, which the host is then told. It never sees
// a key.

const uint kMaxDeltaPocMinus1 = 32767u;

// Reads an index of Ceil(Log2(count)) bits.
uint readIndex(uint count) {
  uint bits = 0u;
  PXC_ROLLED
  while (1u << bits < count) ++bits;
  uint index = readBits(bits);
  require(index < count);
  return index < count ? index : 0u;
}

void readPredictedSet(uint ppsId, uint index) {
  bool isInSlice = index == sliceParams[ppsId].num_short_term_ref_pic_sets;
  uint source = index - 1u - (isInSlice ? readUe(index - 1u) : 0u);
  bool isNegative = readFlag();
  int magnitude = int(readUe(kMaxDeltaPocMinus1)) + 1;
  header.shortTermSet.refRpsIdx = source;
  header.shortTermSet.deltaRps = isNegative ? -magnitude : magnitude;
  PXC_ROLLED
  for (uint j = 0u; j <= sliceParams[ppsId].numDeltaPocs[source]; ++j) {
    uint used = readBit();
    header.shortTermSet.usedByCurrPicMask |= used << j;
    header.shortTermSet.useDeltaMask |= (used != 0u ? 1u : readBit()) << j;
  }
}

// An SPS's own sets are read with this too.
void readShortTermSet(uint ppsId, uint index) {
  if (index > 0u && readFlag()) {
    readPredictedSet(ppsId, index);
    return;
  }
  uint negatives = readUe(kMaxDpbSize - 1u);
  uint positives = readUe(kMaxDpbSize - 1u - negatives);
  header.shortTermSet.num_negative_pics = negatives;
  header.shortTermSet.num_positive_pics = positives;
  PXC_ROLLED
  for (uint i = 0u; i < negatives + positives; ++i) {
    header.shortTermSet.delta_poc_minus1[i] = readUe(kMaxDeltaPocMinus1);
    header.shortTermSet.usedByCurrPicMask |= readBit() << i;
  }
}

void readLongTermPictures(uint ppsId) {
  uint candidates = sliceParams[ppsId].num_long_term_ref_pics_sps;
  uint lsbBits = sliceParams[ppsId].log2MaxPicOrderCntLsb;
  uint fromSps = candidates > 0u ? readUe(kMaxDpbSize - 1u) : 0u;
  uint own = readUe(kMaxDpbSize - 1u - fromSps);
  header.num_long_term_sps = fromSps;
  header.num_long_term_pics = own;
  PXC_ROLLED
  for (uint i = 0u; i < fromSps + own; ++i) {
    if (i < fromSps) {
      header.longTermPictures[i].lt_idx_sps = readIndex(candidates);
    } else {
      header.longTermPictures[i].poc_lsb_lt = readBits(lsbBits);
      header.longTermPictures[i].used_by_curr_pic_lt_flag = readBit();
    }
    if (!readFlag()) continue;
    header.longTermPictures[i].delta_poc_msb_present_flag = 1u;
    header.longTermPictures[i].delta_poc_msb_cycle_lt = readUe(1u << 28);
  }
}

void readReferencePictureSet(uint ppsId) {
  uint setCount = sliceParams[ppsId].num_short_term_ref_pic_sets;
  if (readFlag()) {
    header.short_term_ref_pic_set_sps_flag = 1u;
    header.short_term_ref_pic_set_idx = readIndex(setCount);
  } else {
    uint start = bitsRead;
    readShortTermSet(ppsId, setCount);
    header.shortTermSetBits = bitsRead - start;
  }
  if (sliceParams[ppsId].long_term_ref_pics_present_flag != 0u) readLongTermPictures(ppsId);
}

void readSliceHeader(uint size) {
  startReading(size);
  uint type = readBits(7u);
  uint layer = readBits(6u);
  uint temporalIdPlus1 = readBits(3u);
  bool isIrap = type >= kNalBlaWLp;
  require(type <= kNalCra && layer == 0u && temporalIdPlus1 > 0u);
  require(readFlag());     // first_slice_segment_in_pic_flag
  if (isIrap) readFlag();  // no_output_of_prior_pics_flag
  uint ppsId = readUe(kPpsCount - 1u);
  require(sliceParams[ppsId].known != 0u);
  readBits(sliceParams[ppsId].num_extra_slice_header_bits);
  require(readUe(kSliceI) == kSliceI || !isIrap);
  header.pic_output_flag = sliceParams[ppsId].output_flag_present_flag != 0u ? readBit() : 1u;
  if (type != kNalIdrWRadl && type != kNalIdrNLp) {
    header.slice_pic_order_cnt_lsb = readBits(sliceParams[ppsId].log2MaxPicOrderCntLsb);
    readReferencePictureSet(ppsId);
  }

  header.status = outOfRange ? kHeaderMalformed : isPastEnd ? kHeaderTruncated : kHeaderRead;
  header.size = bytesRead;
  header.nal_unit_type = type;
  header.temporalId = temporalIdPlus1 - 1u;
  header.slice_pic_parameter_set_id = ppsId;
}
