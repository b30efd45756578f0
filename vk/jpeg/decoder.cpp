#include "vk/jpeg/decoder.h"

#include <algorithm>

namespace pxc::vk {
namespace {

uint64_t planesSize(const Picture& picture) { return JpegStages::planesSize(picture.rectangles[0]); }

}  // namespace

JpegDecoder::JpegDecoder(const Device& device, Commands& commands, Ciphers& ciphers)
    : device_(device),
      commands_(commands),
      ciphers_(ciphers),
      stages_(ciphers.pipelines()),
      upload_(device) {}

const Image* JpegDecoder::image(std::optional<size_t> index) const {
  device_.checkNotLost();
  if (index.value_or(0) >= batchSize_) return nullptr;
  return targets_[index.value_or(batchSize_ - 1)].image.get();
}

bool JpegDecoder::isReadyFor(const Picture& picture, size_t index) const {
  return index < targets_.size() && targets_[index].imageFits(picture) &&
         targets_[index].planes->holds(planesSize(picture));
}

std::unique_ptr<Image> JpegDecoder::makeRoom(size_t index, const Picture& picture) {
  const VkPhysicalDeviceLimits& limits = device_.limits();
  if (planesSize(picture) > limits.maxStorageBufferRange) {
    fail(PXC_ERROR_LIMIT, "the picture needs {} MiB for its samples, past this device's limit of {}",
         divideUp(planesSize(picture), kMiB), limits.maxStorageBufferRange / kMiB);
  }
  if (index == targets_.size())
    targets_.push_back({std::make_unique<GrowingBuffer>(device_, Placement::Device), nullptr});
  const Target& target = targets_[index];
  std::unique_ptr<Image> resized =
      target.imageFits(picture) ? nullptr : std::make_unique<Image>(device_, picture.uprightSize());
  target.planes->atLeast(planesSize(picture));
  return resized;
}

PictureDecoder::Result JpegDecoder::decode(std::span<const SealedPicture> pictures, size_t first) {
  std::vector<std::unique_ptr<Image>> resized;
  std::vector<const SealedPayload*> payloads;
  for (const auto& [payload, picture] : pictures) {
    resized.push_back(makeRoom(first + payloads.size(), picture));
    payloads.push_back(&payload);
  }
  const std::span<Target> targets = std::span(targets_).subspan(first, pictures.size());
  std::vector<Piece> pieces = upload_.stage(payloads, ciphers_.copiers());
  Plan plan({SealedPayload::cipher(), Direction::Decrypt}, pieces);
  ciphers_.record(plan);
  const auto jobFor = [&](uint32_t i) {
    const Picture& picture = pictures[i].picture;
    return JpegJob{picture.rectangles[0],
                   ciphers_.results(),
                   {pieces[i].output, pieces[i].size},
                   0,
                   targets[i].planes->current().memory(),
                   picture.orientation,
                   i};
  };

  for (const std::unique_ptr<Image>& image : resized) {
    if (image) commands_.changeLayout(image->handle(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  }
  // One picture's Huffman decoding leaves most of a GPU idle, so no barrier comes between those of a batch.
  commands_.stage("jpeg-blocks");
  for (uint32_t i = 0; i < pictures.size(); ++i) stages_.recordBlocks(commands_, jobFor(i));
  commands_.stage("jpeg-colour");
  for (uint32_t i = 0; i < pictures.size(); ++i)
    stages_.recordColour(commands_, jobFor(i), resized[i] ? *resized[i] : *targets[i].image);
  const Results results = ciphers_.finish();

  plan.takeOutcomes(results.outcomes, pieces);
  if (!std::ranges::all_of(pieces, &Piece::authentic)) return Result::Forged;
  if ((results.faults & Report::kMalformed) != 0) return Result::Malformed;
  for (size_t i = 0; i < pictures.size(); ++i) {
    if (resized[i]) targets[i].image = std::move(resized[i]);
  }
  batchSize_ = first + pictures.size();
  return Result::Decoded;
}

}  // namespace pxc::vk
