// Reads a source's packets. Where its clock starts again, as in joined recordings, all tracks move on
// together.
#pragma once

#include <map>

#include "media/ffmpeg.h"

namespace pxc::media {

class Demuxer {
 public:
  // `beforeDecoding` sees the input before any of it is decoded to learn more about its streams.
  Demuxer(const Location& location, const std::function<void(const Input&)>& beforeDecoding);

  const Input& input() const { return input_; }
  // Null at the end.
  Packet next();
  bool sawDamage() const { return sawDamage_; }

 private:
  struct StreamClock {
    int64_t latest = INT64_MIN;
    size_t part = 0;
  };

  void joinParts(AVPacket& packet);

  std::string name_;
  Input input_;
  bool sawDamage_ = false;
  // In microseconds.
  std::map<int, StreamClock> clocks_;
  std::vector<int64_t> partOffsets_ = {0};
  int64_t end_ = 0;
};

}  // namespace pxc::media
