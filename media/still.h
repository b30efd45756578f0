#pragma once

#include "codec/picture.h"
#include "media/ffmpeg.h"

namespace pxc::media {

struct Still {
  Size size;
  Bytes rgb;
};

// Reads an image, or a video's first picture: upright, on white where it is transparent, and shrunk to fit.
Still readStill(const Location& location, Size bounds);

}  // namespace pxc::media
