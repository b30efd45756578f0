// An H.264 sample of which the host can read only a part.
#pragma once

#include "codec/appearance.h"
#include "codec/cenc/sample_loader.h"

namespace pxc::h264 {

// A unit as the host has it. Its first byte is in the clear.
struct ProtectedUnit {
  ByteView bytes;
  std::vector<EncryptedRun> encrypted{};  // of those bytes
  Memory rest{};                          // which follows them, and is on the device already
  uint32_t restSize = 0;

  ByteView clearStart() const { return encrypted.empty() ? bytes : bytes.first(encrypted[0].range.start); }
  bool isClear() const { return encrypted.empty() && restSize == 0; }
};

struct ProtectedSample {
  std::vector<ProtectedUnit> units;
  int64_t microseconds = 0;
  bool hidden = false;
  Appearance appearance{};
  std::string doubtedKey{};  // the id of a key that nothing has authenticated
  std::string damage{};      // why it has no units, if it could not be split into them
};

// Throws unless the units' lengths and first bytes are in the clear, as the standard has them.
std::vector<ProtectedUnit> protectedUnitsIn(ByteView sample, uint32_t lengthSize,
                                            std::span<const EncryptedRun> runs);

}  // namespace pxc::h264
