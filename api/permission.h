// Anything that would put keys or pictures in system RAM is refused, unless the user has permitted it.
#pragma once

#include "api/owners.h"
#include "api/reporter.h"

namespace pxc::api {

class Permission {
 public:
  // PIXELCRYPT_ALLOW_UNPROTECTED in the environment gives permission too.
  Permission(bool isGiven, Reporter report);

  // Throws PXC_ERROR_UNPROTECTED with the cause and the remedy, unless permission is given.
  void require(const std::string& cause, std::string_view remedy);
  // Requires permission if there is a reason why a window's pictures may leave the engine's GPU.
  void checkWindow(const pxc_engine* engine, std::string_view detour);
  // These require permission if the device is unprotected.
  EngineHandle openEngine();
  EngineHandle openEngine(const pxc_vulkan_device& device);
  // Gives one report of everything that has been permitted since the last call.
  void warnOfRisks();

 private:
  EngineHandle admit(EngineHandle engine);

  bool isGiven_;
  Reporter report_;
  std::vector<std::string> risks_;
};

}  // namespace pxc::api
