// Converts a video decoder's planes to an RGB image like a receiver's.
#pragma once

#include "codec/video_decoder.h"
#include "vk/commands.h"

namespace pxc::vk {

class VideoColour : public NonCopyable {
 public:
  explicit VideoColour(const pxc_vulkan_device& device);

  // The image stays valid until the next call.
  pxc_vulkan_picture convert(const Planes& planes);

 private:
  Device device_;
  Commands commands_;
  Pipeline stage_;
  std::unique_ptr<Image> image_;
};

}  // namespace pxc::vk
