#pragma once

#include <pixelcrypt/vulkan.h>

#include <vector>

#include "core/backend.h"

namespace pxc::vk {

// The best first. Throws PXC_ERROR_UNAVAILABLE, with the reason, if there is no driver.
std::vector<Candidate> findDevices();
std::unique_ptr<Backend> createBackend(const pxc_vulkan_device& borrowed);

// Each throws if what it is given belongs to another backend.
pxc_vulkan_device handlesOf(const Backend& backend);
pxc_vulkan_picture pictureOf(const PictureDecoder* decoder);

}  // namespace pxc::vk
