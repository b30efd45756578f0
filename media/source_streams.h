// The tracks of a video that is to be packed: which are taken, and their packets, each at its own pace.
#pragma once

#include <deque>
#include <optional>

#include "media/demuxer.h"

namespace pxc::media {

class SourceStreams : public Pinned {
 public:
  explicit SourceStreams(const Location& location);

  AVStream& video() const { return *video_; }
  // Null if there is none.
  AVStream* sound() const { return sound_; }
  // A description of each track that is not taken.
  std::vector<std::string> leftOut() const;

  // In microseconds; 0 if unknown.
  int64_t duration() const;
  // The source's time that becomes 0, in that stream's time base.
  int64_t origin(const AVStream& stream) const {
    return av_rescale_q(origin_, kMicroseconds, stream.time_base);
  }
  AVRational frameRate() const { return av_guess_frame_rate(input_.get(), video_, nullptr); }

  // Null at the end, or while too much of the other track is waiting to be taken.
  Packet next(const AVStream& stream);
  bool hasEnded(const AVStream& stream) const;
  bool sawDamage() const { return demuxer_.sawDamage(); }

 private:
  struct Queue {
    std::deque<Packet> packets;
    uint64_t bytes = 0;
    bool ended = false;
  };

  size_t slotOf(int streamIndex) const { return streamIndex == video_->index ? 0 : 1; }
  void keepOnlyChosen(const Demuxer& demuxer) const;
  void readOneFor(size_t slot);

  Demuxer demuxer_;
  // A file is opened again for its sound, so that neither track waits for the other however they lie in it.
  std::optional<Demuxer> soundDemuxer_;
  const Input& input_ = demuxer_.input();
  AVStream* video_ = nullptr;
  AVStream* sound_ = nullptr;
  int64_t origin_ = 0;
  std::array<Queue, 2> waiting_;
};

}  // namespace pxc::media
