#pragma once

#include <cstdint>
#include <optional>

#include "apps/common/files.h"

namespace pxc::app {

struct PlayOptions {
  TitleFiles files;  // the output is the folder for dumps
  double startSeconds = 0;
  std::optional<uint64_t> frames;
  // Tracks count from 1 within their kind, and 0 is none.
  std::optional<int32_t> audio;
  std::optional<int32_t> subtitle;
  bool paused = false;
  bool headless = false;
  bool allowUnprotected = false;
};

void play(const PlayOptions& options);

}  // namespace pxc::app
