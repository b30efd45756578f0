// Describes an MP4's tracks and tags. libavformat parses those boxes, since it knows every codec's.
#pragma once

#include <map>

#include "media/cenc/track.h"
#include "media/mp4/track.h"

namespace pxc::media {

// Each sample entry is described when it is first needed. The tracks must outlive this.
class Mp4Formats {
 public:
  const std::shared_ptr<const CencTrack>& of(const mp4::Track& track, const mp4::SampleEntry& entry);

 private:
  std::map<const mp4::SampleEntry*, std::shared_ptr<const CencTrack>> formats_;
};

// Returns the tags, chapters and covers in a `moov` box, as far as they can be read.
Contents metadataIn(ByteView movie);

// Returns why the ciphertext of a sample cannot be what was encrypted, or null. `protection` may be null.
const char* faultInSample(const CencTrack& format, ByteView sample, const Protection* protection);

}  // namespace pxc::media
