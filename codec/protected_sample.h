// A sample of NAL units, of which the host can read only a part.
#pragma once

#include "codec/appearance.h"
#include "codec/cenc/sample_loader.h"
#include "codec/nal_codec.h"

namespace pxc {

// A NAL unit as the host holds it. Its header is in the clear.
struct ProtectedNalUnit {
  ByteView bytes;
  std::vector<EncryptedRun> encrypted{};  // the encrypted parts of `bytes`
  Memory rest{};                          // the rest of the NAL unit, already on the device
  uint32_t restSize = 0;

  ByteView clearStart() const { return encrypted.empty() ? bytes : bytes.first(encrypted[0].range.start); }
  bool isClear() const { return encrypted.empty() && restSize == 0; }
};

// A sample in which a NAL unit's length or header is encrypted, so that only the device can split it. FFmpeg
// writes H.265 so.
struct UnsplitSample {
  ByteView bytes;
  uint32_t lengthSize;
  std::vector<EncryptedRun> encrypted;
  bool hasClearLengths;  // otherwise, lengths that add up show that the key is right
};

struct ProtectedSample {
  std::vector<ProtectedNalUnit> nalUnits;
  int64_t microseconds = 0;
  bool hidden = false;
  Appearance appearance{};
  std::string unverifiedKeyId{};  // the id of a key that nothing has authenticated
  std::string damage{};           // why the sample could not be split into NAL units, if it could not
  std::optional<UnsplitSample> unsplit{};  // in the place of `nalUnits`

  // Sets `nalUnits`, `unsplit` or `damage` from a sample of Common Encryption, which must outlive this
  // object.
  void takeCencSample(const NalCodec& codec, ByteView sample, uint32_t lengthSize,
                      std::vector<EncryptedRun> runs);
};

}  // namespace pxc
