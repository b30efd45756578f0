#include "vk/video/gaps.h"

#include "codec/h264/nal_writer.h"

namespace pxc::vk {
namespace {

using h264::Reference;

// Every macroblock is P_Skip with no motion (7.3.3, 7.3.4). With no source, each is predicted as grey.
Bytes sliceOf(const h264::CodedPicture& picture, const std::optional<Reference>& source) {
  constexpr uint32_t kNonIdrSlice = 1;
  const h264::Sps& sps = *picture.sps;
  h264::UnitWriter slice(kNonIdrSlice, true);
  slice.number(0).number(source ? h264::kSliceP : h264::kSliceI).number(picture.pps->id);
  slice.bits(sps.frameNumberBits, picture.frameNumber);
  if (sps.orderType == 0) slice.bits(sps.orderBits, static_cast<uint32_t>(picture.order[0]));
  if (sps.orderType == 1 && !sps.orderDeltaIsZero) slice.signedNumber(0);
  if (source) {
    // The list keeps its length of one, and ref_pic_list_modification puts the source there.
    slice.flag(false).flag(true);
    if (source->isLongTerm) {
      slice.number(2).number(source->number);
    } else {
      slice.number(0).number((picture.frameNumber - source->number - 1) % (1U << sps.frameNumberBits));
    }
    slice.number(3);
  }
  // These are adaptive_ref_pic_marking_mode_flag, slice_qp_delta and disable_deblocking_filter_idc.
  slice.flag(false).signedNumber(0).number(1);

  const uint32_t macroblocks = sps.macroblocks.width * sps.macroblocks.height;
  if (source) slice.number(macroblocks);
  // This is I_16x16 with DC prediction, the same for chroma, mb_qp_delta and an empty coeff_token.
  for (uint32_t i = 0; !source && i < macroblocks; ++i) slice.number(3).number(0).signedNumber(0).flag(true);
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
  const h264::Pps pps{
      .id = next.pps->id, .spsId = next.sps->id, .referenceCounts = {1, 1}, .controlsDeblocking = true};
  const h264::CodedPicture coded{.sps = next.sps,
                                 .pps = std::make_shared<const h264::Pps>(pps),
                                 .isIntra = !source,
                                 .isReference = true,
                                 .frameNumber = missing.number,
                                 .order = missing.order,
                                 .itself = missing,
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

  if (latest_ && latest_->slot == picture.itself.slot) latest_.reset();
  if (picture.isReference) latest_ = ready.emplace_back(picture.itself);
  decoded_ = std::move(ready);
  return copies;
}

}  // namespace pxc::vk
