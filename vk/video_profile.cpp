#include "vk/video_profile.h"

namespace pxc::vk {

VideoProfile::VideoProfile(const PhysicalDevice& physical) : deviceName_(physical.properties.deviceName) {
  if (physical.videoFamily()) {
    for (const h264::Profile profile : {h264::Profile::High, h264::Profile::Main, h264::Profile::Baseline}) {
      codec_.stdProfileIdc = static_cast<StdVideoH264ProfileIdc>(profile);
      if (vkGetPhysicalDeviceVideoCapabilitiesKHR(physical.handle, &info_, &limits_) == VK_SUCCESS) return;
    }
  }
  fail(PXC_ERROR_UNSUPPORTED, "{} has no Vulkan video decoder for H.264", deviceName_);
}

void VideoProfile::checkDecodes(const h264::Sps& sps) const {
  if (sps.profile > profile()) {
    fail(PXC_ERROR_UNSUPPORTED, "the video decoder of {} lacks H.264's {} profile", deviceName_,
         h264::nameOf(sps.profile));
  }
  const auto [width, height] = sps.codedSize();
  const VkExtent2D least = limits_.minCodedExtent;
  const VkExtent2D most = limits_.maxCodedExtent;
  if (width < least.width || height < least.height || width > most.width || height > most.height) {
    fail(PXC_ERROR_UNSUPPORTED,
         "the picture is coded as {}x{}, and the video decoder of {} takes {}x{} to {}x{}", width, height,
         deviceName_, least.width, least.height, most.width, most.height);
  }
  if (sps.slotCount() > std::min(limits_.maxDpbSlots, limits_.maxActiveReferencePictures + 1)) {
    fail(PXC_ERROR_UNSUPPORTED, "the video decoder of {} cannot keep {} reference pictures", deviceName_,
         sps.referenceCount);
  }
}

std::string VideoProfile::summary() const {
  return fmt::format("decodes H.264 up to {} profile and {}x{}", h264::nameOf(profile()),
                     limits_.maxCodedExtent.width, limits_.maxCodedExtent.height);
}

}  // namespace pxc::vk
