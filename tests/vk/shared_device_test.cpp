#include "vk/shared_device.h"

#include <set>

#include "tests/support/devices.h"

namespace pxc::test {

TEST_CASE("no two leases have the same queue, and a GPU's decoders share one device" *
          doctest::test_suite("vk/shared_device")) {
  engine();
  std::vector<std::unique_ptr<vk::Device>> leases;
  leases.push_back(vk::leaseVideoDevice());
  const vk::PhysicalDevice physical = leases[0]->physical();
  const auto video = physical.videoFamily();
  const uint32_t perDevice = video ? std::min(physical.queueCount(video->index),
                                              physical.queueCount(leases[0]->handles().queue_family))
                                   : 1;
  if (perDevice == 1) skipSuite("the device has fewer than two decode queues");
  while (leases.size() <= perDevice) leases.push_back(vk::leaseVideoDevice());

  std::set<VkQueue> queues;
  for (const auto& lease : leases) {
    CHECK(queues.insert(lease->handles().queue).second);
    CHECK(queues.insert(lease->handles().video_queue).second);
    CHECK((lease->handle() == leases[0]->handle()) == (lease != leases.back()));
  }

  // The device outlives the lease that opened it, whose queues are then free again.
  const pxc_vulkan_device first = leases[0]->handles();
  leases[0].reset();
  leases[0] = vk::leaseVideoDevice();
  CHECK((leases[0]->handle() == first.device && leases[0]->handles().queue == first.queue));
  CHECK_NOTHROW(createEngine(leases[0]->handles()));
}

}  // namespace pxc::test
