#pragma once

#include <filesystem>

#include "apps/pixelcrypt/commands.h"
#include "vk/picture_reader.h"

namespace pxc::app {

// Writes pictures as 000001.ppm onward, in the folder that is the output.
class Dump {
 public:
  Dump(Files files, const pxc_vulkan_device& device);
  void write(const pxc_vulkan_picture& picture, Size shownSize);

 private:
  Files files_;
  vk::PictureReader reader_;
  uint64_t count_ = 0;
};

}  // namespace pxc::app
