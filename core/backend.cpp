#include "core/backend.h"

#include "core/picture.h"

namespace pxc {

std::unique_ptr<PictureDecoder> Backend::createPictureDecoder() {
  fail(PXC_ERROR_UNSUPPORTED, "the {} backend cannot decode pictures; use a Vulkan engine", device().backend);
}

}  // namespace pxc
