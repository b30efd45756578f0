// Sample entries that FFmpeg's muxer cannot write, which are put in once it has finished the MP4 file.
#pragma once

#include <functional>

#include "media/ffmpeg.h"

namespace pxc::media {

// Returns the ordinary type of sample entry that has the same contents, or 0 if the tag is not Dolby
// Vision's.
uint32_t baseTagOf(uint32_t tag);

// Takes the body of a `trak` box, and returns it with another type of sample entry.
Bytes withSampleEntryType(ByteView trak, uint32_t tag);

// Likewise adds Dolby Vision's record to the sample entry. It takes FFmpeg's side data.
Bytes withDolbyVisionRecord(ByteView trak, ByteView record);

// Replaces the body of each `trak` box, in a file that ends with its `moov` box. Tracks count from 0.
void editTracks(const std::string& url, const std::function<Bytes(size_t track, ByteView trak)>& edit);

}  // namespace pxc::media
