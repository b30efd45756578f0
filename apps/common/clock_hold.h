// NVIDIA's driver halves its video decoder's clock three seconds after a Vulkan device is opened, however
// busy the decoder is, but not while a CUDA context is open. This class keeps a context open, and gives it no
// key or data. That costs power, so use it only for work that must run as fast as possible.
#pragma once

#include <condition_variable>
#include <thread>

#include "api/owners.h"
#include "vk/device.h"

namespace pxc::app {

class ClockHold : public NonCopyable {
 public:
  // The context opens after `delay`, so short work pays nothing.
  ClockHold(const vk::Device& device, std::chrono::milliseconds delay) {
    if (device.physical().properties.vendorID != vk::kNvidia) return;
    thread_ = std::jthread([this, delay](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_for(lock, stop, delay, [] { return false; });
      if (!stop.stop_requested()) bestEffort([this] { engine_ = createEngine("cuda"); });
    });
  }

  // Waits until the context has opened. Returns false if it could not be opened.
  bool isHolding() {
    if (thread_.joinable()) thread_.join();
    return engine_ != nullptr;
  }

 private:
  EngineHandle engine_;
  std::jthread thread_;
};

}  // namespace pxc::app
