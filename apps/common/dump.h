#pragma once

#include "apps/common/output_file.h"
#include "vk/picture_reader.h"

namespace pxc::app {

// Writes pictures as 000001.ppm onward, in the folder that the request names.
class Dump {
 public:
  Dump(OutputRequest folder, const pxc_vulkan_device& device);
  void write(const pxc_vulkan_picture& picture, Size shownSize);

 private:
  OutputRequest folder_;
  vk::PictureReader reader_;
  uint64_t count_ = 0;
};

}  // namespace pxc::app
