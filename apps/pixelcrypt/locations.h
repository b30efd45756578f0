#pragma once

#include "apps/common/terminal.h"
#include "media/ffmpeg.h"

namespace pxc::app {

// Their notices go to the terminal.
inline std::vector<media::Location> locationsOf(const std::vector<std::string>& inputs) {
  std::vector<media::Location> locations;
  for (const std::string& input : inputs) locations.emplace_back(input, say);
  return locations;
}

}  // namespace pxc::app
