// Dolby Vision's own types of MP4 sample entry, which FFmpeg reads but writes only in later releases.
#pragma once

#include "media/ffmpeg.h"

namespace pxc::media {

// Returns the ordinary type of sample entry that has the same contents, or 0 if the tag is not Dolby
// Vision's.
uint32_t baseTagOf(uint32_t tag);

// Changes the type of a track's sample entry in a finished MP4 file. `track` counts from 0.
void setSampleEntryType(const std::string& url, size_t track, uint32_t tag);

}  // namespace pxc::media
