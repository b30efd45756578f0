// A key file's keys on a device, by the ids that Common Encryption knows them by.
#pragma once

#include <map>

#include "apps/common/keys.h"
#include "codec/cenc/sample_device.h"
#include "media/packet_reader.h"

namespace pxc::app {

class CencKeys : public NonCopyable {
 public:
  // With key rotation any of them may be needed, so all go to the device now, and the file's copy is wiped.
  CencKeys(pxc_engine* engine, KeyFile file);

  // Takes the key with that id, in either byte order, or else a key with no id. An id of zeros takes the only
  // key. Throws PXC_ERROR_WRONG_KEY, naming the id.
  const Key& keyFor(const KeyId& id) const;
  std::vector<EncryptedRun> runsOf(const media::TrackPacket& packet, uint32_t offset = 0) const;
  // The packets' plaintext, one after another.
  Bytes reveal(std::span<const media::TrackPacket> packets);

 private:
  SampleDevice device_;
  std::map<std::string, KeyHandle> keys_;  // by id in hex; null for one of the wrong size
};

}  // namespace pxc::app
