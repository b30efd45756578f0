#include "core/backend.h"

#include "core/picture.h"

namespace pxc {

void Backend::checkSupports(const Cipher& cipher, Direction direction) const {
  if (supports(cipher, direction)) return;
  fail(PXC_ERROR_UNSUPPORTED, "the {} backend lacks {} {} in its {} variant", device().backend, cipher.name,
       nameOf(direction), device().variant);
}

std::unique_ptr<PictureDecoder> Backend::createPictureDecoder() {
  fail(PXC_ERROR_UNSUPPORTED, "the {} backend cannot decode pictures; use a Vulkan engine", device().backend);
}

}  // namespace pxc
