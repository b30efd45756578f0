#pragma once

#include "age/engine/keys.h"
#include "api/handles.h"

namespace pxc::api {

// Throws unless the engine has X25519 and age's cipher. Call it under the engine's lock.
void checkSupportsAge(Engine& engine);

}  // namespace pxc::api

struct pxc_identity {
  pxc_identity(pxc::api::EnginePtr engine, std::vector<pxc::age::EngineIdentity> identities, bool generated);

  const pxc::api::EnginePtr& engine() const { return held.engine; }
  std::span<const pxc::age::EngineIdentity> keys() const { return *held.object; }

  pxc::api::OnEngine<std::vector<pxc::age::EngineIdentity>> held;
  std::vector<std::string> recipients;
  bool isGenerated;
};
