// Reads a source's packets. Where its timestamps restart, as in joined recordings, all tracks are shifted by
// the same offset.
#pragma once

#include <map>

#include "media/framing/checked_input.h"

namespace pxc::media {

struct SourceOptions {
  // Without a handler, the source is not checked for damage.
  DamageHandler onDamage{};
  // This is called once the source is known to be a recording with no end of its own: a pipe or a live
  // stream.
  std::function<void()> onRecording{};
  // Once this returns true, the source ends.
  std::function<bool()> isStopped{};
  // Makes a file be searched to its end for tracks that appear part way.
  bool findsLateTracks = false;
};

class Demuxer : public NonCopyable {
 public:
  // `beforeDecoding` sees the input before any of it is decoded to learn more about its streams.
  Demuxer(const Location& location, const std::function<void(const Input&)>& beforeDecoding,
          const SourceOptions& options = {});

  const Input& input() const { return input_; }
  // Returns null at the end. A packet that the end of the input has cut short is left out.
  Packet next();
  // Returns the damage found in the container since the last call. The check may run ahead of the packets.
  std::vector<Damage> takeDamage();
  // Returns damage if the source has fewer bytes than its header declares, which is known from the start.
  std::optional<Damage> shortfall() const {
    return checked_ != nullptr ? checked_->shortfall() : std::nullopt;
  }

 private:
  struct StreamClock {
    int64_t latest = INT64_MIN;
    size_t part = 0;
  };

  bool isStopped() const { return isStopped_ && isStopped_(); }
  bool isLost() const { return checked_ != nullptr && checked_->loss(); }
  void open(const Location& location, AVIOInterruptCB interrupt, bool checksParts);
  int watch(const std::function<int()>& reading);
  bool read(AVPacket& packet);
  void noteFailure(int result);
  void end();
  void joinParts(AVPacket& packet);

  std::string name_;
  std::function<bool()> isStopped_;
  CheckedInput* checked_ = nullptr;  // owned by `io_`
  Io io_;
  Input input_;
  bool hasEnded_ = false;
  std::optional<Damage> readFailure_;  // since the latest packet
  std::vector<Damage> damage_;
  // These times are in microseconds.
  std::map<int, StreamClock> clocks_;
  std::vector<int64_t> partOffsets_ = {0};
  int64_t end_ = 0;
};

}  // namespace pxc::media
