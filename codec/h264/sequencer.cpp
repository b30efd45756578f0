#include "codec/h264/sequencer.h"

#include <tuple>

namespace pxc::h264 {
namespace {

auto pictureFieldsOf(const SliceHeader& header) {
  return std::tie(header.isIdr, header.isReference, header.frame_num, header.idr_pic_id,
                  header.pic_order_cnt_lsb, header.delta_pic_order_cnt0, header.delta_pic_order_cnt_bottom,
                  header.mmcoCount);
}

// The checks of each header against the first also catch most headers that a wrong key has garbled.
void checkSlices(std::span<const SliceHeader> headers) {
  for (const SliceHeader& header : headers) {
    if (header.status != kHeaderRead)
      fail(PXC_ERROR_FORMAT, "a slice header is malformed, or its parameter sets are missing");
    if (pictureFieldsOf(header) != pictureFieldsOf(headers[0]))
      fail(PXC_ERROR_FORMAT, "its slices belong to different pictures");
  }
  if (std::ranges::find(headers, 0U, &SliceHeader::first_mb_in_slice) == headers.end())
    fail(PXC_ERROR_FORMAT, "its first slice is missing");
  for (size_t i = 1; i < headers.size(); ++i) {
    if (headers[i].redundant_pic_cnt != 0 || headers[i].first_mb_in_slice <= headers[i - 1].first_mb_in_slice)
      fail(PXC_ERROR_UNSUPPORTED,
           "the video has slices that are repeated or out of order, which Vulkan's decoders lack");
    if (headers[i].pic_parameter_set_id != headers[0].pic_parameter_set_id)
      fail(PXC_ERROR_UNSUPPORTED,
           "the video has several parameter sets in a picture, and Vulkan's decoders take one");
  }
}

}  // namespace

uint32_t Sequencer::missingBefore(const SliceHeader& header) const {
  const uint32_t distance = (header.frame_num - prevRefFrameNum_) % (1U << sps_->log2MaxFrameNum);
  return std::max(distance, 1U) - 1;
}

bool Sequencer::continuesSequence(const Sps& sps, const SliceHeader& header) const {
  const auto shapeOf = [](const Sps& set) {
    return std::tie(set.sizeInMbs, set.max_num_ref_frames, set.log2MaxFrameNum, set.pic_order_cnt_type,
                    set.log2MaxPicOrderCntLsb);
  };
  return sps_ && header.isIdr == 0 && shapeOf(sps) == shapeOf(*sps_);
}

// With pic_order_cnt_type 0, a missing frame's order count is unknown. A lost frame most likely came just
// after the latest reference.
void Sequencer::fillGapBefore(const SliceHeader& header) {
  const uint32_t range = 1U << sps_->log2MaxFrameNum;
  for (uint32_t back = std::min(missingBefore(header), kMaxReferences); back > 0; --back) {
    prevRefFrameNum_ = (header.frame_num - back) % range;
    FieldOrderCnts fieldOrderCnts{};
    if (sps_->pic_order_cnt_type != 0) {
      fieldOrderCnts = picOrderCounter_.next(*sps_, {.isReference = 1, .frame_num = prevRefFrameNum_});
    } else if (!sps_->gaps_in_frame_num_value_allowed_flag && !dpb_.references().empty()) {
      fieldOrderCnts.fill(static_cast<int32_t>(
          static_cast<uint32_t>(picOrderCntOf(dpb_.references().back().fieldOrderCnts)) + 2));
    }
    dpb_.addMissing(*sps_, prevRefFrameNum_, fieldOrderCnts);
  }
}

std::optional<SequencedPicture> Sequencer::next(const SampleHeaders& sample) {
  const std::span<const SliceHeader> headers = sample.slices();
  checkSlices(headers);
  const SliceHeader& header = headers[0];
  const auto [sps, pps] = sample.setsInUse();
  const bool isIntra =
      std::ranges::all_of(headers, [](const SliceHeader& each) { return each.sliceType == kSliceI; });
  const bool canBegin = isIntra && header.isReference != 0;
  const bool follows = continuesSequence(*sps, header);
  const bool followsLoss = follows && !sps->gaps_in_frame_num_value_allowed_flag && missingBefore(header) > 0;
  const bool begins = !follows || (followsLoss && canBegin);
  if (begins) {
    *this = {};
    if (!canBegin) return std::nullopt;
    prevRefFrameNum_ = header.frame_num;
  }
  sps_ = sps;
  fillGapBefore(header);

  CodedPicture coded{.sps = sps,
                     .pps = pps,
                     .isIdr = header.isIdr != 0,
                     .isIntra = isIntra,
                     .isReference = header.isReference != 0,
                     .hasBSlices = std::ranges::count(headers, kSliceB, &SliceHeader::sliceType) > 0,
                     .frame_num = header.frame_num,
                     .idr_pic_id = header.idr_pic_id,
                     .fieldOrderCnts = picOrderCounter_.next(*sps, header)};
  coded.references = dpb_.references();
  coded.asReference = dpb_.add(*sps, header, coded.fieldOrderCnts);
  if (coded.isReference) prevRefFrameNum_ = hasMmco5(header) ? 0 : header.frame_num;

  const bool lacksReferences =
      openGopStart_ && !hasMmco5(header) && picOrderCntOf(coded.fieldOrderCnts) < *openGopStart_;
  if (!lacksReferences) openGopStart_.reset();
  if (begins && !coded.isIdr) openGopStart_ = picOrderCntOf(coded.asReference.fieldOrderCnts);
  return SequencedPicture{std::move(coded), begins || hasMmco5(header), lacksReferences, followsLoss};
}

}  // namespace pxc::h264
