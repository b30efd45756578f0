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

typedef struct pxc_engine_options {
  size_t struct_size;
  /* "cuda", "vk", "gl" or "cpu". NULL or "auto" takes the first of cuda, vk and gl on real hardware that has
   * the cipher and passes its self-test, then software Vulkan, then software OpenGL, and never cpu. With no
   * cipher named, it takes a device that lacks GCM only if there is no other. */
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

/* `options` may be NULL. A backend or variant that is named is never swapped for another. */
PXC_API pxc_status pxc_engine_create(const pxc_engine_options* options, pxc_engine** engine);
PXC_API void pxc_engine_destroy(pxc_engine* engine);
/* The strings last as long as the engine. */
PXC_API pxc_status pxc_engine_get_info(const pxc_engine* engine, pxc_engine_info* info);

/* Device memory. It starts as zeros, and is wiped when destroyed. */
PXC_API pxc_status pxc_buffer_create(pxc_engine* engine, uint64_t size, pxc_buffer** buffer);
PXC_API void pxc_buffer_destroy(pxc_buffer* buffer);

typedef enum pxc_memory_kind {
  PXC_MEMORY_HOST = 0,
  PXC_MEMORY_BUFFER = 1,
  PXC_MEMORY_CUDA = 2,
  PXC_MEMORY_VULKAN = 3
} pxc_memory_kind;

/* A range of bytes, made by one of the functions below. Any alignment works; 16 is the fastest. */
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

/* The caller's CUDA memory, on the device of a cuda engine. */
static inline pxc_memory pxc_cuda_memory(const void* device_pointer, size_t size) {
  pxc_memory memory = {PXC_MEMORY_CUDA, (uintptr_t)device_pointer, 0, size};
  return memory;
}

/* Copies all of `from` to the start of `to`, and waits for it. The two must not overlap. */
PXC_API pxc_status pxc_copy(pxc_engine* engine, pxc_memory to, pxc_memory from);

#ifdef __cplusplus
}
#endif
#endif
