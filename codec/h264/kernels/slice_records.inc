// The inputs and outputs of the H.264 slice parsers. They run on the host, or in a shader for an encrypted
// slice.

// The values from a PPS and its SPS that the syntax of a slice header depends on. Flags are 0 or 1.
struct SliceRules {
  uint known;
  uint macroblocks;
  uint frameNumberBits;
  uint orderType;
  uint orderBits;
  uint hasOrderDelta;
  uint hasBottomOrder;
  uint hasRedundantCount;
  uint weighsP;
  uint weighsB;
  uint referenceCounts[2];
};

const uint kPpsCount = 256u;

const uint kSliceUnit = 1u;
const uint kIdrUnit = 5u;

const uint kSliceP = 0u;
const uint kSliceB = 1u;
const uint kSliceI = 2u;

// The values of memory_management_control_operation.
const uint kForgetShortTerm = 1u;
const uint kForgetLongTerm = 2u;
const uint kMakeLongTerm = 3u;
const uint kLimitLongTerm = 4u;
const uint kForgetAll = 5u;
const uint kKeepAsLongTerm = 6u;

struct MarkingStep {
  uint operation;
  uint distance;  // difference_of_pic_nums_minus1 + 1
  // long_term_pic_num, long_term_frame_idx or max_long_term_frame_idx_plus1, according to the operation.
  uint index;
};

// Each of 16 references can be marked twice, and there are three other operations.
const uint kMaxMarkingSteps = 35u;

const uint kHeaderMalformed = 0u;
const uint kHeaderRead = 1u;
const uint kHeaderCutShort = 2u;

// The slice header as far as dec_ref_pic_marking, which is all that a video decoder needs to be told.
struct SliceHeader {
  uint status;
  uint size;  // in bytes of the NAL unit, up to the last that holds one of these fields
  uint isIdr;
  uint isReference;
  uint firstMacroblock;
  uint type;
  uint ppsId;
  uint frameNumber;
  uint idrId;
  uint orderLow;
  int orderDelta;
  int bottomOrderDelta;
  uint redundantCount;
  uint isLongTerm;
  uint marksItself;
  uint stepCount;
  MarkingStep steps[kMaxMarkingSteps];
};

// The further values that the check of an I slice's data needs. Flags are 0 or 1.
struct SliceDataRules {
  uint widthInMbs;
  uint endMbAddr;  // the first macroblock after the slice
  uint isCabac;
  int picInitQp;
  uint hasDeblockingControl;
  uint hasTransform8x8;
  uint maxSteps;  // in bits and bins; the rest of the slice is not checked
};

// Where each table starts, in words. A code is a binary tree: a node is two words, for a 0 and a 1, and each
// is the place of another node, a value with kCodeLeaf, or 0 for no codeword. The roots come first.
const uint kContextCount = 436u;
const uint kContextInitAt = 0u;  // m + 128, and above it n + 128, in a byte each
const uint kRangeTabLpsAt = kContextInitAt + kContextCount;
const uint kTransIdxLpsAt = kRangeTabLpsAt + 256u;
const uint kSignificantCoeffIncAt = kTransIdxLpsAt + 64u;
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
