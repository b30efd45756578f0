// Anything that would put keys or pictures in system RAM is refused, unless the user has permitted it.
#pragma once

#include "api/owners.h"

namespace pxc::app {

class Permission {
 public:
  // PIXELCRYPT_ALLOW_UNPROTECTED in the environment gives permission too.
  explicit Permission(bool isGiven);

  // Throws PXC_ERROR_UNPROTECTED with the cause and the remedies, unless permission is given.
  void require(const std::string& cause, std::string_view remedy);
  // These require permission if the device is unprotected.
  EngineHandle openEngine();
  EngineHandle openEngine(const pxc_vulkan_device& device);
  // Prints one warning for everything that has been permitted since the last call.
  void warnOfRisks();

 private:
  EngineHandle admit(EngineHandle engine);

  bool isGiven_;
  std::vector<std::string> risks_;
};

}  // namespace pxc::app
