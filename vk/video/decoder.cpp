#include "vk/video/decoder.h"

#include <fmt/ranges.h>

#include "codec/h264/follower.h"
#include "codec/h265/follower.h"
#include "vk/driver.h"

namespace pxc::vk {
namespace {

struct VideoCodec {
  const NalCodec* codec;
  uint64_t flag;
  std::unique_ptr<VideoDecoder> (*create)(const Device& device);
  std::string (*describe)(const PhysicalDevice& physical, const VideoFamily& family);
};

template <auto Create>
std::unique_ptr<VideoDecoder> asVideoDecoder(const Device& device) {
  return Create(device);
}

constexpr std::array kVideoCodecs = {
    VideoCodec{&h264::kCodec, PXC_VULKAN_DECODE_H264, asVideoDecoder<createH264Decoder>, describeH264Decoder},
    VideoCodec{&h265::kCodec, PXC_VULKAN_DECODE_H265, asVideoDecoder<createH265Decoder>,
               describeH265Decoder}};

const VideoCodec& rowOf(const NalCodec& codec) {
  const auto* row = std::ranges::find(kVideoCodecs, &codec, &VideoCodec::codec);
  if (row == kVideoCodecs.end()) fail(PXC_ERROR_UNSUPPORTED, "{} is not decoded through Vulkan", codec.title);
  return *row;
}

VideoFamily offeredFamily(const VideoCodec& row, const PhysicalDevice& physical) {
  const std::optional<VideoFamily> family = physical.videoFamily();
  if (!family || (family->codecs & row.flag) == 0)
    fail(PXC_ERROR_UNSUPPORTED, "{}", whyNoDecoder(physical, row.codec->title));
  return *family;
}

}  // namespace

const VideoFamily& videoFamilyFor(const NalCodec& codec, const Device& device) {
  const VideoCodec& row = rowOf(codec);
  const std::optional<VideoFamily>& family = device.videoFamily();
  if (family && (family->codecs & row.flag) != 0) return *family;
  offeredFamily(row, device.physical());
  fail(PXC_ERROR_UNSUPPORTED, "{} was opened without its video queue for {}",
       device.physical().properties.deviceName, codec.title);
}

std::unique_ptr<VideoDecoder> createVideoDecoder(const NalCodec& codec, const Device& device) {
  return rowOf(codec).create(device);
}

std::string describeVideoDecoder(const PhysicalDevice& physical) {
  std::vector<std::string> decoded;
  std::vector<std::string> refusals;
  for (const VideoCodec& row : kVideoCodecs) {
    try {
      decoded.push_back(row.describe(physical, offeredFamily(row, physical)));
    } catch (const Error& error) {
      if (error.status() != PXC_ERROR_UNSUPPORTED) throw;
      refusals.emplace_back(error.what());
    }
  }
  if (decoded.empty()) fail(PXC_ERROR_UNSUPPORTED, "{}", refusals[0]);
  return fmt::format("decodes {}{}{}", fmt::join(decoded, ", and "), refusals.empty() ? "" : "; ",
                     fmt::join(refusals, "; "));
}

}  // namespace pxc::vk
