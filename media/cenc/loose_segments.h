// A stream that has been downloaded without its manifest is a folder of initialisation and media segments.
#pragma once

#include "media/source.h"

namespace pxc::media {

struct OpenedFile {
  std::unique_ptr<Source> source;
  bool isJoined = false;
};

// Returns a source for each file, except that local MP4 segments are joined to their initialisation segment,
// in the order of their times. That is the one before them, or the one after them if the list starts with a
// media segment, as a shell sorts `v-1.m4s` and `v-init.mp4`.
std::vector<OpenedFile> openFiles(std::span<const Location> files);

}  // namespace pxc::media
