#include "apps/common/clock_hold.h"

#include <condition_variable>

#include "api/owners.h"
#include "vk/device.h"

namespace pxc::app {

ClockHold::ClockHold(const pxc_vulkan_device& device, std::chrono::milliseconds delay) {
  if (vk::Device(device).physical().properties.vendorID != vk::kNvidia) return;
  thread_ = std::jthread([this, delay](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, delay, [] { return false; });
    if (!stop.stop_requested()) bestEffort([this] { engine_ = createEngine("cuda"); });
  });
}

bool ClockHold::isHolding() {
  if (thread_.joinable()) thread_.join();
  return engine_ != nullptr;
}

}  // namespace pxc::app
