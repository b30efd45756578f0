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

// Returns a sample entry of the `trak`'s type, whose one box is Dolby Vision's record. It takes FFmpeg's side
// data.
Bytes dolbyVisionEntryFor(ByteView trak, ByteView record);

// Lets `edit` change the bodies of the `trak` boxes, in a file that ends with its `moov` box.
void editTracks(const std::string& url, const std::function<void(std::vector<Bytes>& traks)>& edit);

}  // namespace pxc::media
