// Stands in for the vk backend in a build that leaves it out.
#include "vk/backend.h"

namespace pxc::vk {
namespace {

[[noreturn]] void failNotBuilt() {
  fail(PXC_ERROR_UNAVAILABLE, "this build has no Vulkan; build again with PIXELCRYPT_VULKAN on");
}

}  // namespace

std::vector<Candidate> findDevices() { failNotBuilt(); }
std::unique_ptr<Backend> createBackend(const pxc_vulkan_device& /*borrowed*/) { failNotBuilt(); }
pxc_vulkan_device handlesOf(const Backend& /*backend*/) { failNotBuilt(); }
pxc_vulkan_picture pictureOf(const PictureDecoder* /*decoder*/, std::optional<size_t> /*index*/) {
  failNotBuilt();
}
pxc_vulkan_desktop imagesOf(const DesktopDecoder& /*decoder*/) { failNotBuilt(); }
void awaitBeforeNextUpdate(DesktopDecoder& /*decoder*/, VkSemaphore /*semaphore*/, uint64_t /*value*/) {
  failNotBuilt();
}

}  // namespace pxc::vk
