// The inputs and outputs of the H.264 slice parsers. They run on the host, or in a shader for an encrypted
// slice.

// The values from a PPS and its SPS that the syntax of a slice header depends on. Flags are 0 or 1.
struct SliceParams {
  uint known;
  uint picSizeInMbs;
  uint log2MaxFrameNum;
  uint pic_order_cnt_type;
  uint log2MaxPicOrderCntLsb;
  uint hasDeltaPicOrderCnt;
  uint hasDeltaPicOrderCntBottom;
  uint redundant_pic_cnt_present_flag;
  uint weighted_pred_flag;
  uint hasExplicitBipredWeights;
  uint numRefIdxDefaultActive[2];
};

const uint kPpsCount = 256u;

const uint kNalSlice = 1u;
const uint kNalIdrSlice = 5u;

const uint kSliceP = 0u;
const uint kSliceB = 1u;
const uint kSliceI = 2u;

// The values of memory_management_control_operation.
const uint kMmcoUnmarkShortTerm = 1u;
const uint kMmcoUnmarkLongTerm = 2u;
const uint kMmcoShortToLongTerm = 3u;
const uint kMmcoSetMaxLongTermIdx = 4u;
const uint kMmcoReset = 5u;
const uint kMmcoCurrentToLongTerm = 6u;

struct Mmco {
  uint memory_management_control_operation;
  uint differenceOfPicNums;  // difference_of_pic_nums_minus1 + 1
  // long_term_pic_num, long_term_frame_idx or max_long_term_frame_idx_plus1, according to the operation.
  uint longTermIndex;
};

// Each of 16 references can be marked twice, and there are three other operations.
const uint kMaxMmcos = 35u;

const uint kHeaderMalformed = 0u;
const uint kHeaderRead = 1u;
const uint kHeaderTruncated = 2u;

// The slice header as far as dec_ref_pic_marking, which is all that a video decoder needs to be told.
struct SliceHeader {
  uint status;
  uint size;  // in bytes of the NAL unit, up to the last that holds one of these fields
  uint isIdr;
  uint isReference;
  uint first_mb_in_slice;
  uint sliceType;  // slice_type modulo 5
  uint pic_parameter_set_id;
  uint frame_num;
  uint idr_pic_id;
  uint pic_order_cnt_lsb;
  int delta_pic_order_cnt0;        // delta_pic_order_cnt[0]
  int delta_pic_order_cnt_bottom;  // or delta_pic_order_cnt[1], with pic_order_cnt_type 1
  uint redundant_pic_cnt;
  uint long_term_reference_flag;
  uint adaptive_ref_pic_marking_mode_flag;
  uint mmcoCount;
  Mmco mmcos[kMaxMmcos];
};

// The further values that the check of an I slice's data needs. Flags are 0 or 1.
struct SliceDataParams {
  uint widthInMbs;
  uint endMbAddr;  // the first macroblock after the slice
  uint entropy_coding_mode_flag;
  int picInitQp;
  uint deblocking_filter_control_present_flag;
  uint transform_8x8_mode_flag;
  uint maxSteps;  // in bits and bins; the rest of the slice is not checked
};

// Where each table starts, in words. A code is a binary tree: a node is two words, for a 0 and a 1, and each
// is the place of another node, a value with kCodeLeaf, or 0 for no codeword. The roots come first.
const uint kContextCount = 436u;
const uint kSignificantCoeffIncAt = kContextInitAt + kContextCount;
const uint kLastSignificantCoeffIncAt = kSignificantCoeffIncAt + 63u;
const uint kCodedBlockPatternsAt = kLastSignificantCoeffIncAt + 63u;
const uint kCodeTreesAt = kCodedBlockPatternsAt + 48u;
const uint kCodeLeaf = 0x80000000u;

// The index of the first code table of each kind.
const uint kChromaDcCoeffTokenCode = 4u;
const uint kTotalZerosCodes = 5u;
const uint kChromaDcTotalZerosCodes = 20u;
const uint kRunBeforeCodes = 23u;

// The neighbours' record has five words for each column of macroblocks, and for the one on the left.
const uint kLeftColumn = 512u;
const uint kNeighbourWords = 5u * (kLeftColumn + 1u);
