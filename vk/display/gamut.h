// Converts linear light from wide primaries to BT.709's.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace pxc::vk {

using Vector3 = std::array<double, 3>;
using Matrix3 = std::array<Vector3, 3>;  // by rows

// Takes ITU-T H.273's ColourPrimaries. Returns nothing for those that are shown as if they were BT.709's.
std::optional<Matrix3> matrixToBt709(uint8_t primaries);

}  // namespace pxc::vk
