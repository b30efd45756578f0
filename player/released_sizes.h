// The size of each of libpixelcrypt-player's structs in its first release, on a 64-bit machine. None may
// change.
#pragma once

#include <pixelcrypt/player.h>
#include <pixelcrypt/writer.h>

#include "api/released_sizes.h"

namespace pxc {

template <>
inline constexpr size_t kReleasedSize<pxc_player_audio> = 24;
template <>
inline constexpr size_t kReleasedSize<pxc_player_chapter> = 32;
template <>
inline constexpr size_t kReleasedSize<pxc_player_image> = 48;
template <>
inline constexpr size_t kReleasedSize<pxc_player_info> = 56;
template <>
inline constexpr size_t kReleasedSize<pxc_player_options> = 64;
template <>
inline constexpr size_t kReleasedSize<pxc_player_source> = 56;
template <>
inline constexpr size_t kReleasedSize<pxc_player_state> = 88;
template <>
inline constexpr size_t kReleasedSize<pxc_player_texture> = 24;
template <>
inline constexpr size_t kReleasedSize<pxc_player_track> = 56;
template <>
inline constexpr size_t kReleasedSize<pxc_player_view> = 40;
template <>
inline constexpr size_t kReleasedSize<pxc_writer_options> = 32;
template <>
inline constexpr size_t kReleasedSize<pxc_writer_packet> = 56;
template <>
inline constexpr size_t kReleasedSize<pxc_writer_track> = 80;

}  // namespace pxc
