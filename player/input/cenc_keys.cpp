#include "player/input/cenc_keys.h"

#include <algorithm>

#include "api/handles.h"

namespace pxc::player {
namespace {

// PlayReady's tools print a key id as a GUID in memory, whose first three fields are little-endian.
KeyId inGuidOrder(KeyId id) {
  std::reverse(id.begin(), id.begin() + 4);
  std::swap(id[4], id[5]);
  std::swap(id[6], id[7]);
  return id;
}

}  // namespace

CencKeys::CencKeys(pxc_engine* engine, KeyFile file) : device_(*engine->engine->backend) {
  const KeyFile wiped = std::move(file);
  for (const auto& [id, secret] : wiped.keys()) {
    keys_.emplace(toHex(id), secret.size() == 16 ? importKey(engine, "aes-128-cbc", secret) : nullptr);
  }
  device_.selfTest();
}

const Key& CencKeys::keyFor(const KeyId& id) const {
  auto found = keys_.find(toHex(id));
  if (found == keys_.end()) found = keys_.find(toHex(inGuidOrder(id)));
  if (found == keys_.end()) found = keys_.find("");
  if (found == keys_.end() && id == KeyId{} && keys_.size() == 1) found = keys_.begin();
  if (found == keys_.end())
    fail(PXC_ERROR_WRONG_KEY, "the video needs the key with id {}, which the key file lacks", toHex(id));
  if (!found->second) fail(PXC_ERROR_KEY_SIZE, "the key for key id {} must have 128 bits", toHex(id));
  return found->second->key();
}

std::vector<EncryptedRun> CencKeys::runsOf(const media::TrackPacket& packet, uint32_t offset) const {
  if (!packet.protection) return {};
  return packet.protection->runs(keyFor(packet.protection->keyId), offset);
}

Bytes CencKeys::decryptToHost(std::span<const media::TrackPacket> packets) {
  SampleUpload upload;
  for (const media::TrackPacket& packet : packets) {
    std::ranges::copy(runsOf(packet, static_cast<uint32_t>(upload.bytes.size())),
                      std::back_inserter(upload.encrypted));
    append(upload.bytes, packet.bytes());
  }
  return device_.decryptToHost(upload);
}

}  // namespace pxc::player
