// Joins a protected file to an engine, and to the feed that suits its pictures.
#pragma once

#include "api/permission.h"
#include "media/protected_file.h"
#include "player/input/keys.h"
#include "player/input/protected_input.h"
#include "player/video/picture_feed.h"
#include "vk/device.h"

namespace pxc::player {

// Throws unless the file has pictures.
vk::Video videoNeededBy(const media::ProtectedFile& file);
// Returns the size at which the header says that the pictures are shown.
Size declaredSizeOf(const media::ProtectedFile& file);

struct Playback {
  // The engine is on `device`, which may be null if no video decoder is needed.
  Playback(const media::ProtectedFile& file, pxc_engine* engine, const vk::Device* device, UserKeys keys,
           int64_t start, api::Permission& permission, const api::Reporter& report);

  std::unique_ptr<ProtectedInput> input;
  std::unique_ptr<PictureFeed> pictures;
};

}  // namespace pxc::player
