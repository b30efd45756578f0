// NVIDIA's driver halves its video decoder's clock three seconds after a Vulkan device is opened, however
// busy the decoder is, but not while a CUDA context is open. This class keeps a context open, and gives it no
// key or data. That costs power, so use it only for work that must run as fast as possible.
#pragma once

#include <pixelcrypt/vulkan.h>

#include <chrono>
#include <thread>

#include "base/owned.h"

namespace pxc::app {

class ClockHold : public NonCopyable {
 public:
  // The context opens after `delay`, so short work pays nothing.
  ClockHold(const pxc_vulkan_device& device, std::chrono::milliseconds delay);
  // Waits until the context has opened. Returns false if it could not be opened.
  bool isHolding();

 private:
  Owned<pxc_engine, pxc_engine_destroy> engine_;
  std::jthread thread_;
};

}  // namespace pxc::app
