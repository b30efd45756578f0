#include "tests/oracles/png_reference.h"

#include <png.h>

namespace pxc::reference {
namespace {

void checkPng(int result, const png_image& image) {
  if (result == 0) fail(PXC_ERROR_FORMAT, "libpng failed: {}", std::string_view(image.message));
}

}  // namespace

Bytes encodePng(const Surface& surface) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = surface.size.width,
                  .height = surface.size.height,
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  Bytes png(size);
  checkPng(png_image_write_to_memory(&image, png.data(), &size, 0, surface.rgb().data(), 0, nullptr), image);
  png.resize(size);
  return png;
}

Rgb decodePng(ByteView png) {
  png_image image{.version = PNG_IMAGE_VERSION};
  checkPng(png_image_begin_read_from_memory(&image, png.data(), png.size()), image);
  image.format = PNG_FORMAT_RGB;
  Rgb picture{{image.width, image.height}, Bytes(size_t{3} * image.width * image.height)};
  checkPng(png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, nullptr), image);
  return picture;
}

}  // namespace pxc::reference
