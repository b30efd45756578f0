// Moves among a video's tracks and chapters. Each function returns what to tell the user.
#pragma once

#include "apps/pixelcrypt/player/video.h"

namespace pxc::app {

// After the last track that can be played comes none, and then the first.
std::string cycleTrack(const Video& video, pxc_track_kind kind);
std::string skipChapter(const Video& video, bool forward);

// A source that cannot go back stays where it is, and then this returns false.
bool checkSeek(pxc_status status);

}  // namespace pxc::app
