#include "apps/common/dump.h"

#include "vk/picture_reader.h"

namespace pxc::app {

Dump::Dump(OutputRequest folder, const pxc_vulkan_device& device)
    : folder_(std::move(folder)), reader_(std::make_unique<vk::PictureReader>(device)) {
  std::error_code error;
  if (std::filesystem::create_directories(folder_.path, error)) {
    std::filesystem::permissions(folder_.path, std::filesystem::perms::owner_all, error);
  }
  if (error) fail(PXC_ERROR_IO, "cannot make the folder {}: {}", folder_.path, error.message());
}

Dump::~Dump() = default;

void Dump::write(const pxc_vulkan_picture& picture, Size shownSize) {
  OutputFile file({std::filesystem::path(folder_.path) / fmt::format("{:06}.ppm", ++count_), true,
                   folder_.force, folder_.inputs});
  file.write(viewOf(fmt::format("P6\n{} {}\n255\n", shownSize.width, shownSize.height)));
  file.write(reader_->read(picture, shownSize));
  file.commit(false);
}

}  // namespace pxc::app
