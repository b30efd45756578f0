#include "vk/video/h265/profile.h"

namespace pxc::vk {

H265Profile::H265Profile(const PhysicalDevice& physical, const VideoFamily& family, Sampling sampling)
    : VideoProfile(physical, family, VK_VIDEO_CODEC_OPERATION_DECODE_H265_BIT_KHR, sampling) {
  // ANV maps the bitstream buffer into the process, to parse the slice headers on the CPU.
  if (driver() == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA)
    fail(PXC_ERROR_UNSUPPORTED, "the driver of {} reads the slices of H.265 on the CPU", deviceName());
  codec_.stdProfileIdc = h265ProfileFor(sampling);
  if (!query(physical, &codec_, &codecLimits_)) {
    fail(PXC_ERROR_UNSUPPORTED, "the video decoder of {} lacks H.265's {} profile", deviceName(),
         sampling == kP010 ? "Main 10" : "Main");
  }
}

}  // namespace pxc::vk
