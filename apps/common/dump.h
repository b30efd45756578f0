#pragma once

#include <pixelcrypt/vulkan.h>

#include "apps/common/output_file.h"
#include "base/size.h"

namespace pxc::vk {
class PictureReader;
}

namespace pxc::app {

// Writes pictures as 000001.ppm onward, in the folder that the request names.
class Dump : public NonCopyable {
 public:
  Dump(OutputRequest folder, const pxc_vulkan_device& device);
  ~Dump() override;

  void write(const pxc_vulkan_picture& picture, Size shownSize);

 private:
  OutputRequest folder_;
  std::unique_ptr<vk::PictureReader> reader_;
  uint64_t count_ = 0;
};

}  // namespace pxc::app
