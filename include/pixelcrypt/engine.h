/* Engines and their memory. An engine is one backend on one device. */
#ifndef PIXELCRYPT_ENGINE_H
#define PIXELCRYPT_ENGINE_H

#include <pixelcrypt/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pxc_engine pxc_engine;
typedef struct pxc_buffer pxc_buffer;

/* For pxc_engine_options: the device need not be able to encrypt with the cipher. */
#define PXC_DECRYPT_ONLY UINT64_C(1)
/* For every call that makes an engine. Without it, PXC_ERROR_UNPROTECTED refuses a device that is not known
 * to have memory of its own, and gl unless it is named. PIXELCRYPT_ALLOW_UNPROTECTED=1 in the environment has
 * the same effect. The cpu backend is used only when named, and needs no permission. */
#define PXC_ALLOW_UNPROTECTED UINT64_C(2)

typedef struct pxc_engine_options {
  size_t struct_size;
  /* "cuda", "vk", "gl" or "cpu". NULL or "auto" takes the first of cuda, vk and gl on real hardware that has
   * the cipher and passes its self-test, then software Vulkan, then software OpenGL, and never cpu. It passes
   * over those that need a permission that it lacks. With no cipher named, it takes a device that lacks GCM
   * only if there is no other. */
  const char* backend;
  const char* variant; /* the backend's way of working, by name; NULL for its default */
  const char* cipher;  /* if not NULL, pass over devices that lack this cipher */
  uint32_t device;     /* 0 for the best; otherwise counts a named backend's devices from 1 */
  uint64_t flags;
} pxc_engine_options;

typedef struct pxc_engine_info {
  size_t struct_size;
  const char* backend;
  const char* variant;
  const char* device;
  const char* warning;     /* the protection that this engine cannot give, or NULL; show it to the user */
  int discrete;            /* nonzero if the device's memory is known not to be system RAM */
  const char* passed_over; /* each device that was tried first and why it would not do, or NULL */
} pxc_engine_info;

/* `options` may be NULL. A backend or variant that is named is never swapped for another. If no device will
 * do, the message gives each one's reason. The status is PXC_ERROR_UNPROTECTED if one was refused for lack of
 * permission, and otherwise PXC_ERROR_UNAVAILABLE.
 *
 * A cuda engine works in the calling thread's CUDA context if that is on its device, and otherwise in the
 * device's primary one. Do not destroy or reset that context until the engine and all that is made from it
 * are destroyed. A fault in any kernel there, the caller's too, loses the device. */
PXC_API pxc_status pxc_engine_create(const pxc_engine_options* options, pxc_engine** engine);
/* The device is released once all that was made from the engine is destroyed too. */
PXC_API void pxc_engine_destroy(pxc_engine* engine);
/* The engine owns the strings, which last until it is destroyed. */
PXC_API pxc_status pxc_engine_get_info(const pxc_engine* engine, pxc_engine_info* info);

/* Device memory, of 1 byte or more, for this engine alone. It starts as zeros. */
PXC_API pxc_status pxc_buffer_create(pxc_engine* engine, uint64_t size, pxc_buffer** buffer);
/* Waits for work that is queued, and wipes the buffer. */
PXC_API void pxc_buffer_destroy(pxc_buffer* buffer);

typedef enum pxc_memory_kind {
  PXC_MEMORY_HOST = 0,
  PXC_MEMORY_BUFFER = 1,
  PXC_MEMORY_CUDA = 2,
  PXC_MEMORY_VULKAN = 3
} pxc_memory_kind;

/* A range of bytes, made by one of the functions below. It owns nothing, and keeps nothing alive. Any
 * alignment works; 16 is the fastest. */
typedef struct pxc_memory {
  pxc_memory_kind kind;
  uint64_t handle;
  uint64_t offset;
  uint64_t size;
} pxc_memory;

static inline pxc_memory pxc_host_memory(const void* pointer, size_t size) {
  pxc_memory memory = {PXC_MEMORY_HOST, (uintptr_t)pointer, 0, size};
  return memory;
}

static inline pxc_memory pxc_buffer_memory(const pxc_buffer* buffer, uint64_t offset, uint64_t size) {
  pxc_memory memory = {PXC_MEMORY_BUFFER, (uintptr_t)buffer, offset, size};
  return memory;
}

/* The caller's CUDA memory: on the device of a cuda engine, managed, or pinned. A call that names no stream
 * follows the work on cudaStreamLegacy; wait for any other stream that uses the memory. */
static inline pxc_memory pxc_cuda_memory(const void* device_pointer, size_t size) {
  pxc_memory memory = {PXC_MEMORY_CUDA, (uintptr_t)device_pointer, 0, size};
  return memory;
}

/* Copies all of `from` to the start of `to`, and waits for it. The two must not overlap. If the machine
 * fails, `to` may be partly written. */
PXC_API pxc_status pxc_copy(pxc_engine* engine, pxc_memory to, pxc_memory from);

#ifdef __cplusplus
}
#endif
#endif
