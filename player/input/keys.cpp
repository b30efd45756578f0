#include "player/input/keys.h"

#include <algorithm>

namespace pxc::player {

ReceiverHandle receiverFor(pxc_engine* engine, const KeyFile& file, ByteView keyId, ByteView preamble) {
  std::vector<NamedKey> keys = file.keys();
  const auto hasId = [&](const NamedKey& key) {
    return std::equal(key.id.begin(), key.id.end(), keyId.begin(), keyId.end());
  };
  std::stable_partition(keys.begin(), keys.end(), hasId);
  for (const NamedKey& key : keys) {
    try {
      return createReceiver(engine, key.secret, preamble);
    } catch (const Error& error) {
      const bool nothingToAdd = keyId.empty() || hasId(keys.front());
      if (error.status() != PXC_ERROR_WRONG_KEY || (&key == &keys.back() && nothingToAdd)) throw;
    }
  }
  fail(PXC_ERROR_WRONG_KEY, "wrong key: this needs the key with id {}, which the key file lacks",
       toHex(keyId));
}

}  // namespace pxc::player
