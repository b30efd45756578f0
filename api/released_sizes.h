// The size of each of libpixelcrypt's structs in its first release, on a 64-bit machine. None may change.
#pragma once

#include <pixelcrypt/gl.h>
#include <pixelcrypt/pixelcrypt.h>
#include <pixelcrypt/vulkan.h>

#include "base/c_boundary.h"

namespace pxc {

template <>
inline constexpr size_t kReleasedSize<pxc_age_options> = 64;
template <>
inline constexpr size_t kReleasedSize<pxc_call_options> = 32;
template <>
inline constexpr size_t kReleasedSize<pxc_desktop_packet> = 24;
template <>
inline constexpr size_t kReleasedSize<pxc_desktop_receiver_options> = 16;
template <>
inline constexpr size_t kReleasedSize<pxc_desktop_sender_options> = 24;
template <>
inline constexpr size_t kReleasedSize<pxc_desktop_state> = 80;
template <>
inline constexpr size_t kReleasedSize<pxc_engine_info> = 56;
template <>
inline constexpr size_t kReleasedSize<pxc_engine_options> = 48;
template <>
inline constexpr size_t kReleasedSize<pxc_frame_info> = 56;
template <>
inline constexpr size_t kReleasedSize<pxc_gl_image> = 88;
template <>
inline constexpr size_t kReleasedSize<pxc_message> = 144;
template <>
inline constexpr size_t kReleasedSize<pxc_pixels> = 40;
template <>
inline constexpr size_t kReleasedSize<pxc_stream_options> = 64;
template <>
inline constexpr size_t kReleasedSize<pxc_vulkan_desktop> = 56;
template <>
inline constexpr size_t kReleasedSize<pxc_vulkan_device> = 56;
template <>
inline constexpr size_t kReleasedSize<pxc_vulkan_picture> = 32;

// These have no struct_size, so they can never grow.
static_assert(sizeof(pxc_age_range) == 56 && sizeof(pxc_memory) == 32 && sizeof(pxc_rectangle) == 16 &&
              sizeof(pxc_sealed_message) == 24);

}  // namespace pxc
