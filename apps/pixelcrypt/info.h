// What the parts of `info` share.
#pragma once

#include <nlohmann/json.hpp>

#include "media/manifest/manifest.h"

namespace pxc::app {

struct Description {
  nlohmann::ordered_json json;
  std::string text;
};

inline double secondsOf(int64_t microseconds) { return static_cast<double>(microseconds) / 1e6; }

// It reads playlists and initialisation segments, but no media.
Description describe(media::Manifest& manifest);

}  // namespace pxc::app
