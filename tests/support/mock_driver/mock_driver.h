// How a test switches the mock driver on. model.h says how its description reads.
#pragma once

#include "tests/support/sandbox.h"

namespace pxc::test {

// Shell assignments to put before a command. The validation layer, where it is installed, checks the calls
// against what the mock reports. Some loaders order the layers by their folders, so its folder comes first.
inline std::string withMockDriver(std::string_view description) {
  const char* others = secure_getenv("VK_LAYER_PATH");
  return fmt::format(
      "VK_LAYER_PATH='{}:{}' VK_INSTANCE_LAYERS=\"${{VK_INSTANCE_LAYERS:+$VK_INSTANCE_LAYERS:}}"
      "VK_LAYER_PIXELCRYPT_mock_driver\" PIXELCRYPT_MOCK_DRIVER='{}' ",
      others != nullptr ? others : "/usr/share/vulkan/explicit_layer.d", testsFolder().native(), description);
}

}  // namespace pxc::test
