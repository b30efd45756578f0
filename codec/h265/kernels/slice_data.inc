// Checks that the first slice segment of an H.265 IRAP picture keeps to the syntax of its data (ITU-T H.265,
// 7.3.8.1), and makes no picture. Nearly any bytes are some coding tree, but what a wrong key gives does not
// end where its row, its tile or its data does. Include slice_header.inc and coding_tree.inc first. The
// includer provides kContextCount words of `savedContexts`. Timing: it branches on the picture's data, as a
// decoder does. It never sees a key.

int sliceQp;
bool hasSegmentEnded;

bool readDeblockingIsOn() {
  if (dataParams.deblocking_filter_override_enabled_flag == 0u || !readFlag())
    return dataParams.pps_deblocking_filter_disabled_flag == 0u;
  if (readFlag()) return false;
  readSe(6u);
  readSe(6u);
  return true;
}

// The subsets follow each other, so their offsets are not needed.
void skipEntryPoints() {
  uint count = readUe(0xffffu);
  uint bits = count > 0u ? readUe(31u) + 1u : 0u;
  PXC_ROLLED
  for (; count > 0u && canContinue(); --count) readBits(bits);
}

void finishSliceHeader() {
  bool isIdr = header.nal_unit_type == kNalIdrWRadl || header.nal_unit_type == kNalIdrNLp;
  if (!isIdr) readBits(dataParams.sps_temporal_mvp_enabled_flag);
  uint sao = readBits(2u * dataParams.sample_adaptive_offset_enabled_flag);
  slice_sao_luma_flag = (sao & 2u) != 0u;
  slice_sao_chroma_flag = (sao & 1u) != 0u;
  sliceQp = dataParams.initQp + readSe(63u);
  require(sliceQp >= 48 - 6 * int(dataParams.bitDepth) && sliceQp <= 51);
  if (dataParams.pps_slice_chroma_qp_offsets_present_flag != 0u) {
    readSe(12u);
    readSe(12u);
  }
  if (readDeblockingIsOn() || sao != 0u) readBits(dataParams.pps_loop_filter_across_slices_enabled_flag);
  if ((dataParams.tiles_enabled_flag | dataParams.entropy_coding_sync_enabled_flag) != 0u) skipEntryPoints();
  if (dataParams.slice_segment_header_extension_present_flag != 0u) readBits(8u * readUe(256u));
  require(readFlag());
  require(readBits(heldBits) == 0u);
}

void startSubset(bool takesSavedContexts) {
  if (takesSavedContexts) {
    PXC_ROLLED
    for (uint i = 0u; i < kContextCount; ++i) contexts[i] = savedContexts[i];
  } else {
    initContexts(sliceQp < 0 ? 0 : sliceQp);
  }
  startCabac();
}

// Only zeros may follow a segment.
void readCodingTreeUnitEnd(bool endsSubset) {
  hasSegmentEnded = decodeTerminate();
  if (!hasSegmentEnded && endsSubset) require(decodeTerminate());
  if (hasSegmentEnded || endsSubset) finishCabac();
  if (hasSegmentEnded) require(bytesRead == nalSize || nalByte(bytesRead) == 0u);
}

// The arguments are in CTBs.
void readTile(uint left, uint top, uint width, uint height) {
  bool hasWavefronts = dataParams.entropy_coding_sync_enabled_flag != 0u;
  tileLeft = left << dataParams.ctbLog2Size;
  tileTop = top << dataParams.ctbLog2Size;
  PXC_ROLLED
  for (uint i = 0u; i < width * height && !hasSegmentEnded && canContinue(); ++i) {
    uint column = i % width;
    if (i == 0u || (hasWavefronts && column == 0u)) startSubset(i > 0u && width > 1u);
    readCodingTreeUnit((left + column) << dataParams.ctbLog2Size, (top + i / width)
                                                                      << dataParams.ctbLog2Size);
    if (hasWavefronts && column == 1u) {
      PXC_ROLLED
      for (uint context = 0u; context < kContextCount; ++context) savedContexts[context] = contexts[context];
    }
    if (canContinue())
      readCodingTreeUnitEnd(i + 1u == width * height || (hasWavefronts && column + 1u == width));
  }
}

bool isWellFormedSlice(uint size) {
  readSliceHeader(size);
  if (header.status != kHeaderRead) return false;
  steps = 0u;
  hasSegmentEnded = false;
  finishSliceHeader();
  PXC_ROLLED
  for (uint tile = 0u; tile < dataParams.tileColumns * dataParams.tileRows; ++tile) {
    uint column = tile % dataParams.tileColumns;
    uint row = tile / dataParams.tileColumns;
    readTile(dataParams.colBd[column], dataParams.rowBd[row],
             dataParams.colBd[column + 1u] - dataParams.colBd[column],
             dataParams.rowBd[row + 1u] - dataParams.rowBd[row]);
  }
  require(hasSegmentEnded || !canContinue());
  return isReadOk();
}
