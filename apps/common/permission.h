// Protected, or refused: what would put keys or pictures in system RAM needs the user's permission.
#pragma once

#include "api/owners.h"

namespace pxc::app {

class Permission {
 public:
  // The environment can give it too.
  explicit Permission(bool isGiven);

  // Throws PXC_ERROR_UNPROTECTED with the cause and the remedies, unless it is given.
  void require(const std::string& cause, std::string_view remedy);
  // Each requires it if the device needs it.
  EngineHandle openEngine();
  EngineHandle openEngine(const pxc_vulkan_device& device);
  // One warning for all that has been permitted since the last call.
  void warnOfRisks();

 private:
  EngineHandle admit(EngineHandle engine);

  bool isGiven_;
  std::vector<std::string> risks_;
};

}  // namespace pxc::app
