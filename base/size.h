#pragma once

#include <cstdint>

namespace pxc {

// In pixels.
struct Size {
  uint32_t width = 0;
  uint32_t height = 0;
  bool operator==(const Size&) const = default;
};

}  // namespace pxc
