#include "apps/common/keys.h"

#include <algorithm>

#include "apps/common/terminal.h"

namespace pxc::app {

KeyFile readKeyFile(const std::string& path) {
  try {
    return KeyFile::read(path);
  } catch (const UnreadableKeyFile& error) {
    fail(error.status(), "{}; --key takes a file, which 'pixelcrypt keygen' makes", error.what());
  }
}

const NamedKey& firstKey(const KeyFile& file) {
  const NamedKey& first = file.keys().front();
  if (file.keys().size() > 1) {
    say(fmt::format("the key file has {} keys; using the first{}", file.keys().size(),
                    first.id.empty() ? "" : ", " + toHex(first.id)));
  }
  return first;
}

EngineHandle withWarning(EngineHandle engine) {
  const auto info = query(pxc_engine_get_info, engine.get());
  if (info.passed_over != nullptr)
    say(fmt::format("using {} on {}, having passed over {}", info.backend, info.device, info.passed_over));
  if (info.warning != nullptr) warn(info.warning);
  return engine;
}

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

}  // namespace pxc::app
