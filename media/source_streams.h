// Chooses the tracks of a video that is to be packed, and queues their packets so that each is read at its
// own pace.
#pragma once

#include <deque>
#include <optional>

#include "media/damage_locator.h"
#include "media/demuxer.h"
#include "media/last_gop.h"

namespace pxc::media {

class SourceStreams : public NonCopyable {
 public:
  explicit SourceStreams(const Location& location, const SourceOptions& options = {});

  AVStream& video() const { return *video_; }
  // Returns null if there is no audio track.
  AVStream* audio() const { return audio_; }
  // Describes each track that is not chosen.
  std::vector<std::string> leftOut() const;

  // Returns microseconds, or 0 if the duration is unknown.
  int64_t duration() const;
  // Returns the source's time that becomes 0, in that stream's time base.
  int64_t origin(const AVStream& stream) const {
    return av_rescale_q(origin_, kMicroseconds, stream.time_base);
  }
  AVRational frameRate() const { return av_guess_frame_rate(input_.get(), video_, nullptr); }

  // Returns null at the end, or while too much of the other track is waiting to be taken.
  Packet next(const AVStream& stream);
  bool hasEnded(const AVStream& stream) const;

  // Returns true if every byte is under a checksum, so that damage can be found without decoding.
  bool hasChecksums() const { return std::string_view(input_->iformat->name) == "ogg"; }
  std::optional<Damage> shortfall() const { return demuxer_.shortfall(); }
  // Reports damage found inside a packet. `microseconds` is on the sealed file's timeline.
  void report(Damage::Kind kind, std::string cause, int64_t microseconds);

 private:
  struct Queue {
    std::deque<Packet> packets;
    uint64_t bytes = 0;
    bool ended = false;
    size_t heldBack = 0;  // how many packets must follow a packet before it is returned

    bool isReady() const { return packets.size() > (ended ? 0 : heldBack); }
  };

  size_t slotOf(int streamIndex) const { return streamIndex == video_->index ? 0 : 1; }
  void keepOnlyChosen(const Demuxer& demuxer) const;
  void readOneFor(size_t slot);
  Packet readAndCheck();
  bool dropIfPartial();

  Demuxer demuxer_;
  // A file is opened again for its audio, so that neither track waits for the other however they are
  // interleaved.
  std::optional<Demuxer> audioDemuxer_;
  const Input& input_ = demuxer_.input();
  AVStream* video_ = nullptr;
  AVStream* audio_ = nullptr;
  int64_t origin_ = 0;
  std::array<Queue, 2> waiting_;
  DamageLocator locator_;
  std::optional<LastGop> lastGop_;  // present only if the source is checked
};

}  // namespace pxc::media
