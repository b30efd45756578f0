#include "codec/h264/pic_order_count.h"

#include <numeric>

namespace pxc::h264 {
namespace {

// A valid stream's order counts fit in 32 bits. Unsigned arithmetic lets an invalid stream's wrap safely.
uint32_t wrapped(int64_t value) { return static_cast<uint32_t>(value); }

FieldOrderCnts fieldOrderCntsOf(uint32_t top, uint32_t bottom) {
  return {static_cast<int32_t>(top), static_cast<int32_t>(bottom)};
}

uint32_t expectedPicOrderCnt(const Sps& sps, int64_t frame, bool isReference) {
  const std::vector<int32_t>& offsets = sps.offset_for_ref_frame;
  const uint32_t own = isReference ? 0 : sps.offset_for_non_ref_pic;
  const int64_t before = frame - (isReference ? 1 : 2);
  if (offsets.empty() || before < 0) return own;
  const auto sumOf = [&](int64_t count) {
    return wrapped(std::accumulate(offsets.begin(), offsets.begin() + count, int64_t{0}));
  };
  const int64_t cycle = std::ssize(offsets);
  return own + wrapped(before / cycle) * sumOf(cycle) + sumOf(before % cycle + 1);
}

}  // namespace

FieldOrderCnts rebasedAfterMmco5(FieldOrderCnts fieldOrderCnts) {
  return fieldOrderCntsOf(wrapped(fieldOrderCnts[0]) - picOrderCntOf(fieldOrderCnts),
                          wrapped(fieldOrderCnts[1]) - picOrderCntOf(fieldOrderCnts));
}

int64_t PicOrderCounter::picOrderCntMsb(const Sps& sps, const SliceHeader& header) const {
  const int64_t range = int64_t{1} << sps.log2MaxPicOrderCntLsb;
  const int64_t change = header.pic_order_cnt_lsb - prevLsb_.value_or(header.pic_order_cnt_lsb);
  return prevMsb_ + (change <= -range / 2 ? range : change > range / 2 ? -range : 0);
}

FieldOrderCnts PicOrderCounter::next(const Sps& sps, const SliceHeader& header) {
  const bool isReference = header.isReference != 0;
  if (header.isIdr != 0) {
    *this = {};
    prevLsb_ = 0;
  }
  if (header.frame_num < prevFrameNum_) frameNumOffset_ += int64_t{1} << sps.log2MaxFrameNum;
  prevFrameNum_ = header.frame_num;
  const int64_t frame = frameNumOffset_ + prevFrameNum_;
  const int64_t msb = picOrderCntMsb(sps, header);

  const uint32_t top = sps.pic_order_cnt_type == 0 ? wrapped(msb + header.pic_order_cnt_lsb)
                       : sps.pic_order_cnt_type == 1
                           ? expectedPicOrderCnt(sps, frame, isReference) + header.delta_pic_order_cnt0
                           : wrapped(2 * frame - (isReference ? 0 : 1));
  const FieldOrderCnts fieldOrderCnts =
      fieldOrderCntsOf(top, top + sps.offset_for_top_to_bottom_field + header.delta_pic_order_cnt_bottom);

  if (hasMmco5(header)) {
    *this = {};
    prevLsb_ = rebasedAfterMmco5(fieldOrderCnts)[0];
  } else if (isReference) {
    prevMsb_ = msb;
    prevLsb_ = header.pic_order_cnt_lsb;
  }
  return fieldOrderCnts;
}

}  // namespace pxc::h264
