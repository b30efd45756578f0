// A key file's keys on a device, indexed by Common Encryption key id.
#pragma once

#include <map>

#include "codec/cenc/sample_device.h"
#include "media/packet_reader.h"
#include "player/input/keys.h"

namespace pxc::player {

class CencKeys : public NonCopyable {
 public:
  // With key rotation any key may be needed, so all go to the device now, and the file's copy is wiped.
  CencKeys(pxc_engine* engine, KeyFile file);

  // Returns the key with that id, in either byte order, or else a key with no id. An id of zeros matches the
  // only key. Throws PXC_ERROR_WRONG_KEY, naming the id.
  const Key& keyFor(const KeyId& id) const;
  std::vector<EncryptedRun> runsOf(const media::TrackPacket& packet, uint32_t offset = 0) const;
  // Returns the packets' plaintext, concatenated.
  Bytes decryptToHost(std::span<const media::TrackPacket> packets);

 private:
  SampleDevice device_;
  std::map<std::string, KeyHandle> keys_;  // by id in hex; null for a key of the wrong size
};

}  // namespace pxc::player
