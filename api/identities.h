#pragma once

#include "age/engine/keys.h"
#include "api/handles.h"

struct pxc_identity {
  pxc_identity(pxc::api::EnginePtr engine, std::vector<pxc::age::EngineIdentity> identities, bool generated);

  const pxc::api::EnginePtr& engine() const { return held.engine; }
  std::span<const pxc::age::EngineIdentity> keys() const { return *held.object; }

  pxc::api::OnEngine<std::vector<pxc::age::EngineIdentity>> held;
  std::vector<std::string> recipients;
  bool isGenerated;
};
