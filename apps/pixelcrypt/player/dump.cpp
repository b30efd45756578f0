#include "apps/pixelcrypt/player/dump.h"

#include "apps/common/output_file.h"

namespace pxc::app {

Dump::Dump(Files files, const pxc_vulkan_device& device) : files_(std::move(files)), reader_(device) {
  std::error_code error;
  if (std::filesystem::create_directories(files_.output, error)) {
    std::filesystem::permissions(files_.output, std::filesystem::perms::owner_all, error);
  }
  if (error) fail(PXC_ERROR_IO, "cannot make the folder {}: {}", files_.output, error.message());
}

void Dump::write(const pxc_vulkan_picture& picture, Size shownSize) {
  OutputFile file({std::filesystem::path(files_.output) / fmt::format("{:06}.ppm", ++count_),
                   true,
                   files_.force,
                   {files_.input, files_.key}});
  file.write(viewOf(fmt::format("P6\n{} {}\n255\n", shownSize.width, shownSize.height)));
  file.write(reader_.read(picture, shownSize));
  file.commit(false);
}

}  // namespace pxc::app
