#include "vk/jpeg/decoder.h"

namespace pxc::vk {
namespace {

uint64_t planesSize(const Picture& picture) { return JpegStages::planesSize(picture.rectangles[0]); }

}  // namespace

JpegDecoder::JpegDecoder(const Device& device, Commands& commands, Ciphers& ciphers)
    : device_(device),
      commands_(commands),
      ciphers_(ciphers),
      stages_(ciphers.pipelines()),
      upload_(device),
      planes_(device, Placement::Device) {}

bool JpegDecoder::isReadyFor(const Picture& picture) const {
  return imageFits(picture) && planes_.holds(planesSize(picture));
}

PictureDecoder::Result JpegDecoder::decode(const SealedPayload& payload, const Picture& picture) {
  const VkPhysicalDeviceLimits& limits = device_.limits();
  if (planesSize(picture) > limits.maxStorageBufferRange) {
    fail(PXC_ERROR_LIMIT, "the picture needs {} MiB for its samples, past this device's limit of {}",
         divideUp(planesSize(picture), kMiB), limits.maxStorageBufferRange / kMiB);
  }
  std::unique_ptr<Image> resized =
      imageFits(picture) ? nullptr : std::make_unique<Image>(device_, picture.uprightSize());
  const Memory planes = planes_.atLeast(planesSize(picture)).memory();
  Piece piece = upload_.stage(payload, ciphers_.copiers());

  Plan plan({SealedPayload::cipher(), Direction::Decrypt}, {&piece, 1});
  ciphers_.record(plan);
  if (resized) commands_.changeLayout(resized->handle(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  const JpegJob job{picture.rectangles[0], ciphers_.results(), {piece.output, piece.size}, 0, planes,
                    picture.orientation};
  commands_.stage("jpeg-blocks");
  stages_.recordBlocks(commands_, job);
  commands_.stage("jpeg-colour");
  stages_.recordColour(commands_, job, resized ? *resized : *image_);
  const Results results = ciphers_.finish();

  plan.takeOutcomes(results.outcomes, {&piece, 1});
  if (!piece.authentic) return Result::Forged;
  if ((results.faults & Report::kMalformed) != 0) return Result::Malformed;
  if (resized) image_ = std::move(resized);
  return Result::Decoded;
}

}  // namespace pxc::vk
