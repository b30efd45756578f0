#include "tests/support/clip.h"

#include "vk/picture_reader.h"

namespace pxc::test {

Bytes pictureOf(const ReceiverHandle& receiver, pxc_engine* on) {
  const auto picture = query(pxc_receiver_get_vulkan_picture, receiver.get());
  return vk::PictureReader(query(pxc_engine_get_vulkan, on)).read(picture, {picture.width, picture.height});
}

}  // namespace pxc::test
