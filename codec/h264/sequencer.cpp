#include "codec/h264/sequencer.h"

#include <tuple>

namespace pxc::h264 {
namespace {

auto pictureFieldsOf(const SliceHeader& header) {
  return std::tie(header.isIdr, header.isReference, header.frameNumber, header.idrId, header.orderLow,
                  header.orderDelta, header.bottomOrderDelta, header.stepCount);
}

// The checks of each header against the first also catch most headers that a wrong key has garbled.
void checkSlices(std::span<const SliceHeader> headers) {
  for (const SliceHeader& header : headers) {
    if (header.status != kHeaderRead)
      fail(PXC_ERROR_FORMAT, "a slice header is malformed, or its parameter sets are missing");
    if (pictureFieldsOf(header) != pictureFieldsOf(headers[0]))
      fail(PXC_ERROR_FORMAT, "its slices belong to different pictures");
  }
  if (std::ranges::find(headers, 0U, &SliceHeader::firstMacroblock) == headers.end())
    fail(PXC_ERROR_FORMAT, "its first slice is missing");
  for (size_t i = 1; i < headers.size(); ++i) {
    if (headers[i].redundantCount != 0 || headers[i].firstMacroblock <= headers[i - 1].firstMacroblock)
      fail(PXC_ERROR_UNSUPPORTED,
           "the video has slices that are repeated or out of order, which Vulkan's decoders lack");
    if (headers[i].ppsId != headers[0].ppsId)
      fail(PXC_ERROR_UNSUPPORTED,
           "the video has several parameter sets in a picture, and Vulkan's decoders take one");
  }
}

}  // namespace

uint32_t Sequencer::missingBefore(const SliceHeader& header) const {
  const uint32_t distance = (header.frameNumber - referenceNumber_) % (1U << sps_->frameNumberBits);
  return std::max(distance, 1U) - 1;
}

bool Sequencer::followsOn(const Sps& sps, const SliceHeader& header) const {
  const auto shapeOf = [](const Sps& set) {
    return std::tie(set.macroblocks, set.referenceCount, set.frameNumberBits, set.orderType, set.orderBits);
  };
  return sps_ && header.isIdr == 0 && shapeOf(sps) == shapeOf(*sps_);
}

// With pic_order_cnt_type 0, a missing frame's order count is unknown. A lost frame most likely came just
// after the latest reference.
void Sequencer::fillGapBefore(const SliceHeader& header) {
  const uint32_t range = 1U << sps_->frameNumberBits;
  for (uint32_t back = std::min(missingBefore(header), kMaxReferences); back > 0; --back) {
    referenceNumber_ = (header.frameNumber - back) % range;
    Order order{};
    if (sps_->orderType != 0) {
      order = orders_.next(*sps_, {.isReference = 1, .frameNumber = referenceNumber_});
    } else if (!sps_->allowsGaps && !store_.references().empty()) {
      order.fill(static_cast<int32_t>(static_cast<uint32_t>(placeOf(store_.references().back().order)) + 2));
    }
    store_.addMissing(*sps_, referenceNumber_, order);
  }
}

std::optional<SequencedPicture> Sequencer::next(const SampleHeaders& sample) {
  const std::span<const SliceHeader> headers = sample.slices();
  checkSlices(headers);
  const SliceHeader& header = headers[0];
  const auto [sps, pps] = sample.setsInUse();
  const bool isIntra =
      std::ranges::all_of(headers, [](const SliceHeader& each) { return each.type == kSliceI; });
  const bool canBegin = isIntra && header.isReference != 0;
  const bool follows = followsOn(*sps, header);
  const bool followsLoss = follows && !sps->allowsGaps && missingBefore(header) > 0;
  const bool begins = !follows || (followsLoss && canBegin);
  if (begins) {
    *this = {};
    if (!canBegin) return std::nullopt;
    referenceNumber_ = header.frameNumber;
  }
  sps_ = sps;
  fillGapBefore(header);

  CodedPicture coded{.sps = sps,
                     .pps = pps,
                     .isIdr = header.isIdr != 0,
                     .isIntra = isIntra,
                     .isReference = header.isReference != 0,
                     .hasBSlices = std::ranges::count(headers, kSliceB, &SliceHeader::type) > 0,
                     .frameNumber = header.frameNumber,
                     .idrId = header.idrId,
                     .order = orders_.next(*sps, header)};
  coded.references = store_.references();
  coded.itself = store_.add(*sps, header, coded.order);
  if (coded.isReference) referenceNumber_ = forgetsAll(header) ? 0 : header.frameNumber;

  const bool lacksReferences = openStart_ && !forgetsAll(header) && placeOf(coded.order) < *openStart_;
  if (!lacksReferences) openStart_.reset();
  if (begins && !coded.isIdr) openStart_ = placeOf(coded.itself.order);
  return SequencedPicture{std::move(coded), begins || forgetsAll(header), lacksReferences, followsLoss};
}

}  // namespace pxc::h264
