// Plays the server's Audio records.
#pragma once

#include "apps/common/audio_output.h"
#include "apps/pixelcrypt-remote/audio/jitter_buffer.h"
#include "apps/pixelcrypt-remote/link/socket.h"

namespace pxc::remote {

class Speaker {
 public:
  // Throws PXC_ERROR_UNAVAILABLE if there is no audio device. One that goes away later is waited for.
  Speaker() { open(); }

  void play(ByteView packet);

 private:
  void open();

  AudioDecoder decoder_;
  JitterBuffer buffer_;
  std::optional<app::AudioOutput> output_;
  Clock::time_point nextAttempt_;
};

}  // namespace pxc::remote
