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
