#include "tests/support/mock_driver/plain_slice.h"

#include <vector>

namespace pxc::test::mock {
namespace {

// Reads give zeros past the end.
class RbspReader {
 public:
  explicit RbspReader(std::span<const uint8_t> nalUnit) {
    for (size_t i = 0; i < nalUnit.size(); ++i) {
      if (i < 2 || nalUnit[i] != 3 || nalUnit[i - 1] != 0 || nalUnit[i - 2] != 0)
        bytes_.push_back(nalUnit[i]);
    }
  }

  uint32_t u(uint32_t count) {
    uint32_t value = 0;
    for (; count > 0; --count, ++position_)
      value =
          value << 1 | (position_ / 8 < bytes_.size() ? bytes_[position_ / 8] >> (7 - position_ % 8) & 1 : 0);
    return value;
  }

  uint32_t ue() {
    uint32_t zeros = 0;
    while (zeros < 31 && u(1) == 0) ++zeros;
    return (1U << zeros) - 1 + u(zeros);
  }

 private:
  std::vector<uint8_t> bytes_;
  size_t position_ = 0;
};

// Each macroblock must be I_16x16_2_0_0, with DC chroma prediction, an mb_qp_delta of 0 and no coefficient.
bool areGrey(RbspReader& bits, uint32_t macroblocks) {
  while (macroblocks > 0 && bits.u(8) == 0b00100'1'1'1) --macroblocks;
  return macroblocks == 0;
}

}  // namespace

std::optional<PlainSlice> readPlainSlice(std::span<const uint8_t> slice,
                                         const StdVideoH264SequenceParameterSet& sps,
                                         const StdVideoH264PictureParameterSet& pps) {
  if (pps.flags.entropy_coding_mode_flag != 0 || pps.flags.weighted_pred_flag != 0) return std::nullopt;
  RbspReader bits(slice.subspan(3));
  if ((bits.u(8) & 0x1f) != 1 || bits.ue() != 0) return std::nullopt;
  const uint32_t type = bits.ue() % 5;
  if (type == 1 || bits.ue() != pps.pic_parameter_set_id) return std::nullopt;
  const uint32_t log2MaxFrameNum = sps.log2_max_frame_num_minus4 + 4U;
  const uint32_t frameNum = bits.u(log2MaxFrameNum);
  if (sps.pic_order_cnt_type == 0) bits.u(sps.log2_max_pic_order_cnt_lsb_minus4 + 4U);
  if (sps.pic_order_cnt_type == 1 && sps.flags.delta_pic_order_always_zero_flag == 0) bits.ue();

  PlainSlice plain{.isGrey = type == 2};
  if (!plain.isGrey) {
    // The count of references is not overridden, and their list has one modification.
    if (bits.u(2) != 1) return std::nullopt;
    plain.isLongTerm = bits.ue() == 2;
    plain.number = plain.isLongTerm ? bits.ue() : (frameNum - bits.ue() - 1) % (1U << log2MaxFrameNum);
    if (bits.ue() != 3) return std::nullopt;
  }
  // There must be no MMCO, a slice_qp_delta of 0, and no deblocking.
  if (bits.u(1) != 0 || bits.ue() != 0 || bits.ue() != 1) return std::nullopt;
  const uint32_t macroblocks = (sps.pic_width_in_mbs_minus1 + 1) * (sps.pic_height_in_map_units_minus1 + 1);
  const bool isWhole = plain.isGrey ? areGrey(bits, macroblocks) : bits.ue() == macroblocks;
  return isWhole && bits.u(1) == 1 ? std::optional(plain) : std::nullopt;
}

}  // namespace pxc::test::mock
