#pragma once

#include "media/ffmpeg.h"

namespace pxc::player {

// Takes the plaintext of an audio or a subtitle track.
class PacketSink : public NonCopyable {
 public:
  // Another thread may change the answer at any moment.
  virtual bool wantsMore() = 0;
  virtual void add(const AVPacket& packet) = 0;
  virtual void forgetQueued() = 0;
};

}  // namespace pxc::player
