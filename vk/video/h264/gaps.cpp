#include "vk/video/h264/gaps.h"

#include "codec/nal_writer.h"

namespace pxc::vk {
namespace {

using h264::Reference;

// Every macroblock is P_Skip with no motion (7.3.3, 7.3.4). With no source, each is predicted as grey.
Bytes sliceOf(const h264::CodedPicture& picture, const std::optional<Reference>& source) {
  constexpr uint32_t kNonIdrSlice = 1;
  const h264::Sps& sps = *picture.sps;
  NalWriter slice(kNonIdrSlice, true);
  slice.ue(0).ue(source ? h264::kSliceP : h264::kSliceI).ue(picture.pps->pic_parameter_set_id);
  slice.bits(sps.log2MaxFrameNum, picture.frame_num);
  if (sps.pic_order_cnt_type == 0)
    slice.bits(sps.log2MaxPicOrderCntLsb, static_cast<uint32_t>(picture.fieldOrderCnts[0]));
  if (sps.pic_order_cnt_type == 1 && !sps.delta_pic_order_always_zero_flag) slice.se(0);
  if (source) {
    // The list keeps its length of one, and ref_pic_list_modification puts the source there.
    slice.flag(false).flag(true);
    if (source->isLongTerm) {
      slice.ue(2).ue(source->number);
    } else {
      slice.ue(0).ue((picture.frame_num - source->number - 1) % (1U << sps.log2MaxFrameNum));
    }
    slice.ue(3);
  }
  // These are adaptive_ref_pic_marking_mode_flag, slice_qp_delta and disable_deblocking_filter_idc.
  slice.flag(false).se(0).ue(1);

  const uint32_t macroblocks = sps.sizeInMbs.width * sps.sizeInMbs.height;
  if (source) slice.ue(macroblocks);
  // This is I_16x16 with DC prediction, the same for chroma, mb_qp_delta and an empty coeff_token.
  for (uint32_t i = 0; !source && i < macroblocks; ++i) slice.ue(3).ue(0).se(0).flag(true);
  Bytes bytes = {0, 0, 1};
  append(bytes, slice.finish());
  return bytes;
}

// The gap picture lists the other references too, since a driver may forget the motion vectors of one that is
// left out.
GapPicture copyOf(const std::optional<Reference>& source, const Reference& missing,
                  std::vector<Reference> references, const h264::CodedPicture& next) {
  if (source && std::ranges::count(references, source->slot, &Reference::slot) == 0)
    references.push_back(*source);
  const h264::Pps pps{.pic_parameter_set_id = next.pps->pic_parameter_set_id,
                      .seq_parameter_set_id = next.sps->seq_parameter_set_id,
                      .numRefIdxDefaultActive = {1, 1},
                      .deblocking_filter_control_present_flag = true};
  const h264::CodedPicture coded{.sps = next.sps,
                                 .pps = std::make_shared<const h264::Pps>(pps),
                                 .isIntra = !source,
                                 .isReference = true,
                                 .frame_num = missing.number,
                                 .fieldOrderCnts = missing.fieldOrderCnts,
                                 .asReference = missing,
                                 .references = std::move(references)};
  return {coded, sliceOf(coded, source)};
}

}  // namespace

// Marking a reference as long-term changes its number.
bool GapFiller::isDecoded(const Reference& reference) const {
  return std::ranges::any_of(decoded_, [&](const Reference& held) {
    return held.slot == reference.slot && held.exists == reference.exists &&
           (reference.isLongTerm || held.number == reference.number);
  });
}

std::vector<GapPicture> GapFiller::picturesBefore(const h264::CodedPicture& picture) {
  std::vector<Reference> ready;
  std::vector<Reference> missing;
  for (const Reference& reference : picture.references)
    (isDecoded(reference) ? ready : missing).push_back(reference);

  std::vector<GapPicture> copies;
  for (const Reference& reference : missing) {
    // A long gap pushes the latest picture out of the DPB, and a missing frame may be given that same slot.
    if (!latest_ || latest_->slot != reference.slot)
      copies.push_back(copyOf(latest_, reference, ready, picture));
    latest_ = reference;
    ready.push_back(reference);
  }

  if (latest_ && latest_->slot == picture.asReference.slot) latest_.reset();
  if (picture.isReference) latest_ = ready.emplace_back(picture.asReference);
  decoded_ = std::move(ready);
  return copies;
}

}  // namespace pxc::vk
