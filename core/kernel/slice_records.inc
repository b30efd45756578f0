// What the H.264 slice header parser takes and gives. It runs on the host, or in a shader for an encrypted
// header.

// What a picture parameter set and its sequence's say of a header's syntax. Flags are 0 or 1.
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
  uint distance;  // in frame numbers, back to a short-term reference
  uint index;     // of a long-term reference, or the new count of indices
};

// Each of 16 references can be marked twice, and there are three other operations.
const uint kMaxMarkingSteps = 35u;

const uint kHeaderMalformed = 0u;
const uint kHeaderRead = 1u;
const uint kHeaderCutShort = 2u;

// The fields up to the reference marking, which are all that a video decoder is told.
struct SliceHeader {
  uint status;
  uint size;  // in bytes of the unit, up to the last that has one of these fields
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
  uint isLongTerm;  // of an IDR picture
  uint marksItself;
  uint stepCount;
  MarkingStep steps[kMaxMarkingSteps];
};
