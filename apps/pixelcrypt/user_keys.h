#pragma once

#include "apps/common/key_input.h"
#include "base/key_file/contents.h"
#include "player/input/keys.h"

namespace pxc::app {

inline player::UserKeys readUserKeys(const std::string& path) {
  const Secret contents = readKeysOrIdentities(path);
  return usingKeyFile([&] { return player::UserKeys::parse(contents.view()); });
}

}  // namespace pxc::app
