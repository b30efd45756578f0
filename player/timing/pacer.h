// Decides when each picture becomes the current one.
#pragma once

#include "player/audio/audio_buffer.h"
#include "player/screen.h"
#include "player/track_feed.h"

namespace pxc::player {

// What a pacer drives. All of it must outlive the pacer.
struct Pipeline {
  ProtectedInput& input;
  PictureFeed& pictures;
  TrackFeed& tracks;
  AudioBuffer& audio;
  Screen& screen;
};

// Times are in microseconds.
class Pacer : public NonCopyable, protected Pipeline {
 public:
  explicit Pacer(const Pipeline& pipeline) : Pipeline(pipeline) {}

  virtual void update() = 0;
  // Gives the fields that concern time.
  virtual pxc_player_state state() const = 0;
  virtual void seek(int64_t time) = 0;
  // Fetches a track that has just been chosen, from the current position on.
  virtual void reread() = 0;
  virtual void pause(bool paused) = 0;
  virtual void step(bool forward) = 0;
  // Any thread may call this.
  virtual AudioQueue::Part readAudio(std::span<float> output) = 0;

 protected:
  // An input that cannot seek can still skip forward by reading.
  void checkReachable(int64_t time, int64_t position) const;
  void seekInput(int64_t time);
  int64_t end() const { return end_; }
  int64_t duration() const { return std::max(input.duration(), end_); }
  void noteEnd(int64_t time) { end_ = std::max(end_, time); }

 private:
  int64_t end_ = 0;  // the latest time that any track has reached
};

}  // namespace pxc::player
