/* Working on the application's own Vulkan device. */
#ifndef PIXELCRYPT_VULKAN_H
#define PIXELCRYPT_VULKAN_H

#include <pixelcrypt/receiver.h>
#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Vulkan 1.1 or later; no feature or extension is needed. The device must outlive the engine and all that is
 * made from it. The library submits to the queue during its calls, so no other thread may use the queue
 * then. Its work follows all that was submitted to that queue before, and is done when the call returns. */
typedef struct pxc_vulkan_device {
  size_t struct_size;
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  VkQueue queue; /* able to compute */
  uint32_t queue_family;
} pxc_vulkan_device;

PXC_API pxc_status pxc_engine_create_vulkan(const pxc_vulkan_device* device, pxc_engine** engine);
/* The device of any vk engine, which keeps its ownership. */
PXC_API pxc_status pxc_engine_get_vulkan(const pxc_engine* engine, pxc_vulkan_device* device);

/* The caller's buffer. It needs the STORAGE_BUFFER, TRANSFER_SRC and TRANSFER_DST usages, and a size that
 * is a multiple of 4. */
static inline pxc_memory pxc_vulkan_memory(VkBuffer buffer, uint64_t offset, uint64_t size) {
  pxc_memory memory = {PXC_MEMORY_VULKAN, (uint64_t)buffer, offset, size};
  return memory;
}

/* The latest picture, upright, in sRGB. It may be sampled or copied from, and must stay in its layout. */
typedef struct pxc_vulkan_picture {
  size_t struct_size;
  VkImage image;
  VkFormat format;
  VkImageLayout layout;
  uint32_t width;
  uint32_t height;
} pxc_vulkan_picture;

/* The image is valid until the next pxc_receiver_decode. Fails with PXC_ERROR_STATE before the first. */
PXC_API pxc_status pxc_receiver_get_vulkan_picture(const pxc_receiver* receiver, pxc_vulkan_picture* picture);

#ifdef __cplusplus
}
#endif
#endif
