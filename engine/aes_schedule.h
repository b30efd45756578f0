// AES's key schedule on the host, for gl/fixed and the benchmark's baselines.
#pragma once

#include <array>

#include "engine/cipher.h"

namespace pxc {

using AesSchedule = std::array<uint8_t, 15 * kAesBlockSize>;

// Writes the round keys in the order of their use. Decryption's are for FIPS 197's equivalent inverse cipher.
void expandAesKey(ByteView secret, Direction direction, AesSchedule& schedule);

}  // namespace pxc
