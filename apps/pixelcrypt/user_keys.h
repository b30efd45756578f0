#pragma once

#include "apps/common/key_input.h"
#include "base/key_file/contents.h"
#include "player/input/keys.h"
#include "vault/client/identity.h"

namespace pxc::app {

inline player::UserKeys readUserKeys(const std::string& path) {
  if (vault::namesVaultKey(path)) return player::UserKeys(vault::findIdentity(path));
  const Secret contents = readKeysOrIdentities(path);
  return usingKeyFile([&] { return player::UserKeys::parse(contents.view()); });
}

}  // namespace pxc::app
