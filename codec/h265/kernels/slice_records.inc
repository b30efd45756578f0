// The input and the output of the H.265 slice header parser. It runs on the host, or in a shader for an
// encrypted header.

const uint kPpsCount = 64u;
const uint kMaxDpbSize = 16u;
const uint kMaxShortTermSets = 64u;

// The values of nal_unit_type (table 7-1). Those from kNalBlaWLp to kNalCra are IRAP pictures.
const uint kNalBlaWLp = 16u;
const uint kNalIdrWRadl = 19u;
const uint kNalIdrNLp = 20u;
const uint kNalCra = 21u;

const uint kSliceI = 2u;

// The values from a PPS and its SPS that the syntax of a slice header depends on. Flags are 0 or 1.
struct SliceParams {
  uint known;
  uint output_flag_present_flag;
  uint num_extra_slice_header_bits;
  uint log2MaxPicOrderCntLsb;
  uint long_term_ref_pics_present_flag;
  uint num_long_term_ref_pics_sps;
  uint num_short_term_ref_pic_sets;
  uint numDeltaPocs[kMaxShortTermSets];
};

// st_ref_pic_set() as it is coded (7.3.7). The masks have a bit for each entry.
struct CodedShortTermSet {
  int deltaRps;  // 0 unless the set is predicted from another
  uint refRpsIdx;
  uint useDeltaMask;
  uint usedByCurrPicMask;
  uint num_negative_pics;
  uint num_positive_pics;
  uint delta_poc_minus1[kMaxDpbSize];  // those of S0, and then those of S1
};

struct CodedLongTermPicture {
  uint lt_idx_sps;
  uint poc_lsb_lt;
  uint used_by_curr_pic_lt_flag;
  uint delta_poc_msb_present_flag;
  uint delta_poc_msb_cycle_lt;
};

const uint kHeaderMalformed = 0u;
const uint kHeaderRead = 1u;
const uint kHeaderTruncated = 2u;

// The header of a picture's first slice segment, as far as its long-term pictures. That is all that a video
// decoder needs to be told.
struct SliceHeader {
  uint status;
  uint size;  // in bytes of the NAL unit, up to the last that holds one of these fields
  uint nal_unit_type;
  uint temporalId;
  uint slice_pic_parameter_set_id;
  uint pic_output_flag;
  uint slice_pic_order_cnt_lsb;
  uint short_term_ref_pic_set_sps_flag;
  uint short_term_ref_pic_set_idx;
  uint shortTermSetBits;
  CodedShortTermSet shortTermSet;
  uint num_long_term_sps;
  uint num_long_term_pics;
  CodedLongTermPicture longTermPictures[kMaxDpbSize];
};

// The further values that the check of an I slice's data needs. Flags are 0 or 1, and sizes are in pixels.
struct SliceDataParams {
  uint width;
  uint height;
  uint bitDepth;
  uint ctbLog2Size;
  uint minCbLog2Size;
  uint minTbLog2Size;
  uint maxTbLog2Size;
  uint max_transform_hierarchy_depth_intra;
  uint sample_adaptive_offset_enabled_flag;
  uint log2MinIpcmCbSize;
  uint log2MaxIpcmCbSize;  // 0 if PCM is off
  uint pcmBitsForTwoPixels;
  uint sps_temporal_mvp_enabled_flag;
  int initQp;
  uint sign_data_hiding_enabled_flag;
  uint transform_skip_enabled_flag;
  uint cu_qp_delta_enabled_flag;
  uint log2MinCuQpDeltaSize;
  uint pps_slice_chroma_qp_offsets_present_flag;
  uint transquant_bypass_enabled_flag;
  uint tiles_enabled_flag;
  uint entropy_coding_sync_enabled_flag;
  uint pps_loop_filter_across_slices_enabled_flag;
  uint deblocking_filter_override_enabled_flag;
  uint pps_deblocking_filter_disabled_flag;
  uint slice_segment_header_extension_present_flag;
  uint tileColumns;
  uint tileRows;
  uint colBd[21];  // these two are in CTBs, and end with the picture's edge
  uint rowBd[23];
  uint maxSteps;  // in bits and bins; the rest of the slice is not checked
};

// The first context of each syntax element of an I slice.
const uint kSaoMergeContext = 0u;
const uint kSaoTypeContext = 1u;
const uint kSplitCuContexts = 2u;
const uint kTransquantBypassContext = 5u;
const uint kPartModeContext = 6u;
const uint kPrevIntraLumaPredContext = 7u;
const uint kIntraChromaPredModeContext = 8u;
const uint kSplitTransformContexts = 9u;
const uint kCbfLumaContexts = 12u;
const uint kCbfChromaContexts = 14u;
const uint kCuQpDeltaContexts = 18u;
const uint kTransformSkipContexts = 20u;
const uint kLastXContexts = 22u;
const uint kLastYContexts = 40u;
const uint kCodedSubBlockContexts = 58u;
const uint kSigCoeffContexts = 62u;
const uint kGreater1Contexts = 104u;
const uint kGreater2Contexts = 128u;
const uint kContextCount = 134u;

// ScanOrder has 64 words for each of 3 scans of each of 4 sizes. A position is x + 8 y. Word i has the i-th
// position in its low byte, and above it the index of position i.
const uint kScanOrdersAt = kContextInitAt + kContextCount;
const uint kCtxIdxMapAt = kScanOrdersAt + 64u * 3u * 4u;

// These count the blocks of 8 pixels across the widest picture, and of 4 across the largest CTB.
const uint kMaxCbColumns = 1024u;
const uint kMaxPbsInCtbSide = 16u;
