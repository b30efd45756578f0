// Boxes of an MP4 file that FFmpeg does not carry over. A data track that it does not know, such as an
// iPhone's timed metadata, has its sample entry, handler and references as its extradata. The video has its
// sample entry as side data, for boxes such as a spatial video's `lhvC`.
#pragma once

#include <map>

#include "media/contents.h"

namespace pxc::mp4 {

// The input must be the MP4 file at that location. One on a server is read again only if it has such a data
// track.
void keepBoxes(const media::Input& input, const media::Location& location, media::TrackInfo& video);

// Adds to a video's `trak` the boxes of the source's sample entry that its own lacks, if the two are of one
// type.
Bytes withSampleEntryBoxes(ByteView trak, ByteView sourceEntry);

bool hasKeptBoxes(const media::TrackInfo& track);
// Returns a track that FFmpeg's muxer writes with the same samples.
media::TrackInfo standInFor(const media::TrackInfo& track);
// Puts the kept boxes in the body of the stand-in's `trak`. `trackIds` gives the output's for each source
// index.
Bytes withKeptBoxes(ByteView trak, ByteView kept, const std::map<uint32_t, uint32_t>& trackIds);

}  // namespace pxc::mp4
