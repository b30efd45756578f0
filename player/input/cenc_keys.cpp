#include "player/input/cenc_keys.h"

#include "api/handles.h"

namespace pxc::player {

CencKeys::CencKeys(pxc_engine* engine, KeyFile file) : device_(*engine->engine->backend), index_(file) {
  const KeyFile wiped = std::move(file);
  for (const auto& [id, secret] : wiped.keys())
    keys_.push_back(secret.size() == media::kCencKeySize ? importKey(engine, "aes-128-cbc", secret)
                                                         : nullptr);
  device_.selfTest();
}

std::vector<EncryptedRun> CencKeys::runsOf(const media::TrackPacket& packet) const {
  if (!packet.protection) return {};
  return packet.protection->runs(keys_[index_.indexOf(packet.protection->keyId)]->key(), packet.bytes());
}

Bytes CencKeys::decryptToHost(const media::TrackPacket& packet) {
  const SampleUpload upload{{packet.bytes().begin(), packet.bytes().end()}, runsOf(packet)};
  return packet.protection ? device_.decryptToHost(upload) : upload.bytes;
}

}  // namespace pxc::player
