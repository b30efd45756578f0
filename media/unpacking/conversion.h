// Converts a track that a container cannot hold to a codec that it can: audio to PCM, and text subtitles to
// its own.
#pragma once

#include "media/unpacking/container.h"

namespace pxc::media {

class Conversion : public NonCopyable {
 public:
  // Returns null if the track cannot be converted for that container.
  static std::unique_ptr<Conversion> find(const TrackInfo& track, const Container& container);

  // Describes the converted track, which keeps its time base.
  const TrackInfo& info() const { return info_; }
  using Sink = std::function<void(Packet)>;
  virtual void convert(AVPacket& packet, const Sink& sink) = 0;

 protected:
  Conversion(const TrackInfo& track, AVCodecID codec);

  TrackInfo info_;
};

}  // namespace pxc::media
