/* Working on the application's own Vulkan device. */
#ifndef PIXELCRYPT_VULKAN_H
#define PIXELCRYPT_VULKAN_H

#include <pixelcrypt/desktop.h>
#include <pixelcrypt/receiver.h>
#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For pxc_vulkan_device: it was made with the timelineSemaphore feature, of Vulkan 1.2 or of
 * VK_KHR_timeline_semaphore. Only a desktop receiver needs that. */
#define PXC_VULKAN_TIMELINE_SEMAPHORES UINT64_C(1)
/* For pxc_vulkan_device: it can decode that codec on `video_queue`. It was made with VK_KHR_video_queue,
 * VK_KHR_video_decode_queue, VK_KHR_synchronization2 and its synchronization2 feature, and with
 * VK_KHR_video_decode_h264 or VK_KHR_video_decode_h265. Either flag may be set without the other. */
#define PXC_VULKAN_DECODE_H264 UINT64_C(4)
#define PXC_VULKAN_DECODE_H265 UINT64_C(8)

/* Vulkan 1.1 or later; no feature or extension is needed. The device must outlive the engine and all that is
 * made from it. The library submits to the queue during its calls, so no other thread may use the queue
 * then. Its work follows all that was submitted to that queue before, and is done when the call returns,
 * except for a desktop receiver's. */
typedef struct pxc_vulkan_device {
  size_t struct_size;
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  VkQueue queue; /* must support compute */
  uint32_t queue_family;
  uint64_t flags; /* the PXC_VULKAN_ flags above, and PXC_ALLOW_UNPROTECTED */
  /* Read only with a PXC_VULKAN_DECODE_ flag. Its family must decode each codec that the flags name. The same
   * rule about other threads applies as to `queue`. */
  VkQueue video_queue;
  uint32_t video_queue_family;
} pxc_vulkan_device;

/* A vk engine that borrows the device: it keeps the handles, and destroys none of them. */
PXC_API pxc_status pxc_engine_create_vulkan(const pxc_vulkan_device* device, pxc_engine** engine);
/* The device of any vk engine; others fail with PXC_ERROR_UNSUPPORTED. If the engine made the device, it
 * keeps it: destroy what you make on it before the engine. */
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

/* The receiver owns the image. Finish using it before the next call that decodes, and before destroying the
 * receiver. Fails with PXC_ERROR_STATE before the first picture. */
PXC_API pxc_status pxc_receiver_get_vulkan_picture(const pxc_receiver* receiver, pxc_vulkan_picture* picture);
/* Likewise for each picture of the latest call that decoded any. The index counts its pictures from 0. */
PXC_API pxc_status pxc_receiver_get_vulkan_batch_picture(const pxc_receiver* receiver, size_t index,
                                                         pxc_vulkan_picture* picture);

/* A desktop receiver's images: R8G8B8A8_UNORM, in sRGB, and owned by the engine's queue family. They may be
 * sampled or copied from, and must stay in their layout. */
typedef struct pxc_vulkan_desktop {
  size_t struct_size;
  VkImage image;
  VkImage cursor; /* its shape is in the top left corner, with premultiplied alpha */
  VkFormat format;
  VkImageLayout layout;
  uint32_t width;
  uint32_t height;
  /* A timeline semaphore. It reaches the value once each message submitted so far is applied or refused. */
  VkSemaphore semaphore;
  uint64_t value;
} pxc_vulkan_desktop;

/* The receiver owns the images and the semaphore. It does not wait. Ask again after each submit, since a new
 * size replaces the image; the old one is destroyed once the work that the new message follows is done. Fails
 * with PXC_ERROR_STATE before the first frame. */
PXC_API pxc_status pxc_desktop_receiver_get_vulkan(const pxc_desktop_receiver* receiver,
                                                   pxc_vulkan_desktop* desktop);
/* The next message changes the images only once the caller's timeline semaphore has reached the value. This
 * is for reads on another queue: those on the engine's own need only a pipeline barrier before them. Submit
 * the work that signals it first. The semaphore must last until that message is done. */
PXC_API pxc_status pxc_desktop_receiver_follow_vulkan(pxc_desktop_receiver* receiver, VkSemaphore semaphore,
                                                      uint64_t value);

#ifdef __cplusplus
}
#endif
#endif
