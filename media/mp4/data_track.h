// MP4 data tracks that FFmpeg does not know, such as an iPhone's timed metadata. Their samples mean nothing
// without their sample entry, so that is kept as the track's extradata, with its handler and its references
// to other tracks.
#pragma once

#include <map>

#include "media/contents.h"

namespace pxc::mp4 {

// The input must be the MP4 file at that location, which is read again only if it has such a track.
void keepDataTrackBoxes(const media::Input& input, const media::Location& location);

bool hasKeptBoxes(const media::TrackInfo& track);
// Returns a track that FFmpeg's muxer writes with the same samples.
media::TrackInfo standInFor(const media::TrackInfo& track);
// Puts the kept boxes in the body of the stand-in's `trak`. `trackIds` gives the output's for each source
// index.
Bytes withKeptBoxes(ByteView trak, ByteView kept, const std::map<uint32_t, uint32_t>& trackIds);

}  // namespace pxc::mp4
