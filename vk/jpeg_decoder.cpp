#include "vk/jpeg_decoder.h"

#include <algorithm>

#include "shaders/jpeg_blocks.h"
#include "shaders/jpeg_colour.h"

namespace pxc::vk {
namespace {

// These follow shaders/jpeg.glsl and the stages' workgroup sizes.
struct Push {
  Size size;
  Size mcus;
  uint32_t lumaSampling;
  uint32_t mcusPerInterval;
  uint32_t intervalCount;
  uint32_t payloadSize;
  uint32_t orientation;
};
constexpr Size kIntervalsPerGroup = {64, 1};
constexpr Size kPixelsPerGroup = {64, 16};

uint64_t planesSize(const Picture& picture) {
  const JpegLayout& jpeg = picture.rectangles[0].jpeg;
  const Size mcus = jpeg.mcus(picture.size);
  return uint64_t{64} * jpeg.blocksPerMcu() * mcus.width * mcus.height;
}

}  // namespace

JpegDecoder::JpegDecoder(const Device& device, Commands& commands, Ciphers& ciphers)
    : device_(device),
      commands_(commands),
      ciphers_(ciphers),
      blocksStage_(device, kJpegBlocksSpirv, {3}),
      colourStage_(device, kJpegColourSpirv, {3, true}),
      ciphertext_(device, Placement::Host),
      plaintext_(device, Placement::Device),
      planes_(device, Placement::Device) {}

bool JpegDecoder::isReadyFor(const Picture& picture) const {
  return imageFits(picture) && planes_.holds(planesSize(picture));
}

Piece JpegDecoder::upload(const SealedPayload& payload) {
  const uint64_t aadAt = roundUp(payload.ciphertext.size(), kAesBlockSize);
  const DeviceBuffer& staged = ciphertext_.atLeast(aadAt + payload.aad.size());
  std::copy(payload.ciphertext.begin(), payload.ciphertext.end(), staged.mapped().data());
  std::copy(payload.aad.begin(), payload.aad.end(), staged.mapped().data() + aadAt);

  Piece piece = payload.piece();
  piece.input = staged.memory();
  piece.aad = staged.memory() + aadAt;
  piece.output = plaintext_.atLeast(piece.size).memory();
  return piece;
}

void JpegDecoder::recordDecoding(const Picture& picture, Range plaintext, Range planes, const Image& image) {
  const JpegLayout& jpeg = picture.rectangles[0].jpeg;
  const Push push{picture.size,         jpeg.mcus(picture.size),      jpeg.lumaSampling,
                  jpeg.mcusPerInterval, jpeg.intervals(picture.size), static_cast<uint32_t>(plaintext.size),
                  picture.orientation};
  const ByteView pushed = viewOf(&push, sizeof push);
  const std::vector<Range> buffers = {ciphers_.results(), plaintext, planes};

  commands_.stage("jpeg-blocks");
  commands_.dispatch({blocksStage_, buffers, pushed, groupsFor({push.intervalCount, 1}, kIntervalsPerGroup)});
  commands_.stage("jpeg-colour");
  commands_.dispatch({colourStage_, buffers, pushed, groupsFor(picture.size, kPixelsPerGroup), image.view()});
}

PictureDecoder::Result JpegDecoder::decode(const SealedPayload& payload, const Picture& picture) {
  const VkPhysicalDeviceLimits& limits = device_.limits();
  if (planesSize(picture) > limits.maxStorageBufferRange) {
    fail(PXC_ERROR_LIMIT, "the picture needs {} MiB for its samples, past this device's limit of {}",
         divideUp(planesSize(picture), kMiB), limits.maxStorageBufferRange / kMiB);
  }
  std::unique_ptr<Image> resized =
      imageFits(picture) ? nullptr : std::make_unique<Image>(device_, picture.uprightSize());
  const Range planes{planes_.atLeast(planesSize(picture)).memory(), planesSize(picture)};
  Piece piece = upload(payload);

  Plan plan({SealedPayload::cipher(), Direction::Decrypt}, {&piece, 1});
  ciphers_.record(plan);
  if (resized) commands_.changeLayout(resized->handle(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  recordDecoding(picture, {piece.output, piece.size}, planes, resized ? *resized : *image_);
  const Results results = ciphers_.finish();

  plan.takeOutcomes(results.outcomes, {&piece, 1});
  if (!piece.authentic) return Result::Forged;
  if ((results.faults & Report::kMalformed) != 0) return Result::Malformed;
  if (resized) image_ = std::move(resized);
  return Result::Decoded;
}

}  // namespace pxc::vk
