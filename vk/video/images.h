// The images that a video decoder writes: one for each picture, or one with a layer for each.
#pragma once

#include "vk/commands.h"
#include "vk/video/profile.h"

namespace pxc::vk {

class VideoImages {
 public:
  VideoImages(const Device& device, const VideoProfile& profile, const VideoFormat& format,
              const PictureFormat& pictures, uint32_t count);

  VkVideoPictureResourceInfoKHR resource(uint32_t picture) const;
  // Record this before any other use of the images.
  void recordFirstLayout(Commands& commands) const;
  // Copies the picture's luma plane, and then its interleaved chroma plane.
  void recordCopy(Commands& commands, uint32_t picture, Memory planes) const;

 private:
  struct LayeredImage {
    Handle<VkDeviceMemory> memory;
    Handle<VkImage> image;
    Handle<VkImageView> view;
  };

  LayeredImage makeImage(const VideoProfile& profile, const VideoFormat& format) const;

  const Device& device_;
  PictureFormat pictures_;
  uint32_t layersEach_;
  VkImageLayout layout_;
  std::vector<LayeredImage> images_;
};

}  // namespace pxc::vk
