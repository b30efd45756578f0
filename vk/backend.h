#pragma once

#include <pixelcrypt/vulkan.h>

#include <vector>

#include "codec/desktop_update.h"

namespace pxc::vk {

struct Tuning;

// Lists the best device first. Throws PXC_ERROR_UNAVAILABLE, with the reason, if there is no driver.
std::vector<Candidate> findDevices();
std::unique_ptr<Backend> createBackend(const pxc_vulkan_device& borrowed);
// Opens a backend with a trial tuning. Throws unless the tuning passes checkSafe.
std::unique_ptr<Backend> createBackend(const pxc_vulkan_device& borrowed, const Tuning& tuning);

// Each of these throws if its argument belongs to another backend.
pxc_vulkan_device handlesOf(const Backend& backend);
// With no index in the batch, this is the latest picture.
pxc_vulkan_picture pictureOf(const PictureDecoder* decoder, std::optional<size_t> index);
pxc_vulkan_desktop imagesOf(const DesktopDecoder& decoder);
// Makes the next update wait until the timeline semaphore has that value.
void awaitBeforeNextUpdate(DesktopDecoder& decoder, VkSemaphore semaphore, uint64_t value);

}  // namespace pxc::vk
