// Joins a protected file to an engine, and to the feed that suits its pictures.
#pragma once

#include "api/permission.h"
#include "media/protected_file.h"
#include "player/input/keys.h"
#include "player/input/protected_input.h"
#include "player/video/picture_feed.h"
#include "vk/device.h"

namespace pxc::player {

// What is known of a video without its keys.
struct Outline {
  // Throws unless the file has pictures.
  static Outline of(const media::ProtectedFile& file);

  std::string name;
  int64_t duration;
  Size size;  // as shown, or 0 if a manifest does not say
  bool canSeek;
  bool isLive = false;
  vk::Video video = vk::Video::Wanted;
};

struct PlaybackOptions {
  int64_t start;
  bool isTimed;
  bool audioIsDefault;  // otherwise the main audio track's key is not needed
};

struct Playback {
  // The engine is on `device`, which may be null if no video decoder is needed.
  Playback(const media::ProtectedFile& file, pxc_engine* engine, const vk::Device* device, UserKeys keys,
           PlaybackOptions options, api::Permission& permission, const api::Reporter& report);

  Size size;                                   // as the outline's, but never 0
  std::unique_ptr<media::CencReader> streams;  // null unless the file is a manifest
  std::unique_ptr<ProtectedInput> input;
  std::unique_ptr<PictureFeed> pictures;
};

}  // namespace pxc::player
