// Only decoding shows whether the picture before a hole is whole, or the last picture of an MPEG stream.
#pragma once

#include <vector>

#include "media/ffmpeg.h"

namespace pxc::media {

// Holds the packets since the latest key frame.
class LastGop {
 public:
  void add(const AVPacket& packet);
  // Returns true if the last packet does not decode although the one before it does.
  bool endsInPartialPicture(const AVStream& stream) const;

 private:
  std::vector<Packet> packets_;
  uint64_t size_ = 0;
};

}  // namespace pxc::media
