// Converts a video decoder's planes to an SDR RGB image like a receiver's. See docs/colour.md.
#pragma once

#include <map>

#include "codec/video_decoder.h"
#include "vk/commands.h"

namespace pxc::vk {

class VideoColour : public NonCopyable {
 public:
  explicit VideoColour(const pxc_vulkan_device& device);

  // The planes are kNv12 or kP010. The image stays valid until the next call.
  pxc_vulkan_picture convert(const Planes& planes);

 private:
  const Pipeline& pipelineFor(const std::vector<uint32_t>& constants);

  Device device_;
  Commands commands_;
  std::map<std::vector<uint32_t>, Pipeline> pipelines_;  // by their specialisation constants
  std::unique_ptr<Image> image_;
};

}  // namespace pxc::vk
