#include "vk/shared_device.h"

#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "vk/commands.h"

namespace pxc::vk {
namespace {

// A device with a main queue and a video queue for each of the GPU's decoders.
struct SharedDevice {
  SharedDevice(const Instance& instance, const PhysicalDevice& physical, uint32_t family, uint32_t queueCount)
      : device(instance, physical, family, {}, Video::Wanted, queueCount), isLeased(queueCount) {}

  Device device;
  std::vector<std::atomic<bool>> isLeased;
  pid_t process = getpid();
};

class LeasedDevice : public Device {
 public:
  LeasedDevice(std::shared_ptr<SharedDevice> shared, uint32_t index)
      : Device(shared->device.handlesWithQueues(index)), shared_(std::move(shared)), index_(index) {
    shared_->isLeased[index_] = true;
  }
  ~LeasedDevice() override { shared_->isLeased[index_] = false; }

 private:
  std::shared_ptr<SharedDevice> shared_;
  uint32_t index_;
};

// An H100's graphics queues take turns of 0.4 ms, where its queues for compute alone run at once.
std::optional<uint32_t> computeOnlyFamily(const PhysicalDevice& physical) {
  const auto graphics = physical.queueFamily(VK_QUEUE_GRAPHICS_BIT);
  return physical.queueFamily(VK_QUEUE_COMPUTE_BIT, [&](uint32_t family) { return family != graphics; });
}

std::shared_ptr<SharedDevice> openSharedDevice() {
  const Instance instance = createInstance();
  for (const PhysicalDevice& physical : physicalDevices(instance.get(), Video::Wanted)) {
    const std::optional<uint32_t> main = physical.mainFamily();
    if (!main) continue;
    const std::optional<VideoFamily> video = physical.videoFamily();
    const uint32_t decoders = video ? physical.queueCount(video->index) : 1;
    const uint32_t family = decoders > 1 ? computeOnlyFamily(physical).value_or(*main) : *main;
    return std::make_shared<SharedDevice>(instance, physical, family,
                                          std::min(physical.queueCount(family), decoders));
  }
  fail(PXC_ERROR_UNAVAILABLE, "there is no Vulkan device; install your GPU's driver");
}

// A lost device's calls may succeed, so only work that is seen to finish shows that it lives.
bool isAlive(const Device& device) {
  bool finished = false;
  bestEffort([&] {
    Commands commands(device);
    commands.begin();
    commands.submitAndWait();
    finished = true;
  });
  return finished;
}

// Returns null if no queues are free, if the device has been lost, or if it was inherited through fork.
std::unique_ptr<Device> leaseFrom(const std::shared_ptr<SharedDevice>& shared) {
  const auto free = std::ranges::find_if_not(shared->isLeased, std::identity());
  if (free == shared->isLeased.end() || shared->process != getpid()) return nullptr;
  auto leased =
      std::make_unique<LeasedDevice>(shared, static_cast<uint32_t>(free - shared->isLeased.begin()));
  if (!isAlive(*leased)) return nullptr;
  return leased;
}

}  // namespace

std::unique_ptr<Device> leaseVideoDevice() {
  static std::mutex mutex;
  static std::vector<std::weak_ptr<SharedDevice>> opened;
  const std::lock_guard lock(mutex);
  std::erase_if(opened, std::mem_fn(&std::weak_ptr<SharedDevice>::expired));
  for (const std::weak_ptr<SharedDevice>& each : opened) {
    const std::shared_ptr<SharedDevice> shared = each.lock();
    if (std::unique_ptr<Device> leased = shared ? leaseFrom(shared) : nullptr) return leased;
  }
  std::shared_ptr<SharedDevice> shared = openSharedDevice();
  opened.push_back(shared);
  return std::make_unique<LeasedDevice>(std::move(shared), 0);
}

}  // namespace pxc::vk
