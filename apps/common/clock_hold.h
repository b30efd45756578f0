// NVIDIA's driver halves its video decoder's clock three seconds after a Vulkan device is opened, however
// busy the decoder is, but not while a CUDA context is open. This keeps one open, and gives it no key or
// data. It costs power, so it is only for work that is to go as fast as it can.
#pragma once

#include <condition_variable>
#include <thread>

#include "api/owners.h"
#include "vk/device.h"

namespace pxc::app {

class ClockHold : public NonCopyable {
 public:
  // Short work is over before the delay, and pays nothing.
  ClockHold(const vk::Device& device, std::chrono::milliseconds delay) {
    if (device.physical().properties.vendorID != vk::kNvidia) return;
    thread_ = std::jthread([this, delay](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_for(lock, stop, delay, [] { return false; });
      if (!stop.stop_requested()) bestEffort([this] { engine_ = createEngine("cuda"); });
    });
  }

  // Waits for it to begin. False if it could not.
  bool isHolding() {
    if (thread_.joinable()) thread_.join();
    return engine_ != nullptr;
  }

 private:
  EngineHandle engine_;
  std::jthread thread_;
};

}  // namespace pxc::app
