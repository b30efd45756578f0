// Records what the default sink plays, from PulseAudio or PipeWire's stand-in for it. It never records a
// microphone.
#pragma once

#include <pulse/pulseaudio.h>

#include "apps/pixelcrypt-remote/audio/opus.h"
#include "apps/pixelcrypt-remote/link/socket.h"

namespace pxc::remote {

class AudioCapture : public NonCopyable {
 public:
  // Throws if there is no sound server. One that goes away later is waited for.
  AudioCapture();

  // Returns the packets since the last call, and none during silence. It records only while that is wanted.
  std::vector<Bytes> take(bool isWanted);
  const std::vector<pollfd>& awaited() const { return awaited_; }

 private:
  static void closeContext(pa_context* context);
  static void closeStream(pa_stream* stream);
  void connect();
  void dispatch();
  void followServer(bool isWanted);
  void findMonitor();
  void openStream();
  void readStream();

  Owned<pa_mainloop, pa_mainloop_free> loop_;
  Owned<pa_context, closeContext> context_;
  Owned<pa_stream, closeStream> stream_;
  std::vector<pollfd> awaited_;
  std::string foundMonitor_;  // for the next stream
  std::string monitor_;
  Clock::time_point nextAttempt_;
  bool isConnected_ = false;
  bool defaultsHaveChanged_ = false;
  AudioEncoder encoder_;
  std::vector<float> samples_;
  size_t silentPackets_ = SIZE_MAX / 2;
};

}  // namespace pxc::remote
