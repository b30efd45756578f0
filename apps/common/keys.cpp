#include "apps/common/keys.h"

#include "apps/common/terminal.h"

namespace pxc::app {

void failUnreadableKey(std::string_view reason) {
  fail(PXC_ERROR_WRONG_KEY, "{}; --key takes a file, which 'pixelcrypt keygen' makes", reason);
}

KeyFile readKeyFile(const std::string& path) {
  try {
    return KeyFile::read(path);
  } catch (const UnreadableKeyFile& error) {
    failUnreadableKey(error.what());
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

}  // namespace pxc::app
