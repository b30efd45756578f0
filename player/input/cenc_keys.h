// A key file's keys on a device, indexed by Common Encryption key id.
#pragma once

#include "codec/cenc/sample_device.h"
#include "media/cenc/key_index.h"
#include "media/packet_reader.h"
#include "player/input/keys.h"

namespace pxc::player {

class CencKeys : public NonCopyable {
 public:
  // With key rotation any key may be needed, so all go to the device now, and the file's copy is wiped.
  CencKeys(pxc_engine* engine, KeyFile file);

  // These throw as KeyIndex::indexOf does.
  std::vector<EncryptedRun> runsOf(const media::TrackPacket& packet) const;
  Bytes decryptToHost(const media::TrackPacket& packet);

 private:
  SampleDevice device_;
  media::KeyIndex index_;
  std::vector<KeyHandle> keys_;  // null for a key of the wrong size
};

}  // namespace pxc::player
