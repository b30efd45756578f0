// Turns a source's packets into samples to seal: pictures encoded as JPEG, and audio as it is.
#pragma once

#include <optional>

#include "frames/message.h"
#include "media/picture_source.h"
#include "media/track_setup.h"

namespace pxc::media {

struct Sample {
  frames::Header header;
  Bytes payload{};
  int64_t delay = 0;  // presentation time minus decoding time

  // Sets an H.264 picture's times. It is never presented before it is decoded.
  void setTimes(int64_t decoding, int64_t presentation);
};

// Times that start at 0 and only rise, from a source whose own may be missing or jump back.
class Timeline {
 public:
  Timeline(int64_t origin, AVRational timeBase)
      : offset_(av_sat_sub64(0, origin)), second_(av_rescale_q(1000000, kMicroseconds, timeBase)) {}

  int64_t place(int64_t sourceTime, int64_t duration);
  // Returns the offset that was last added to the source's times.
  int64_t offset() const { return offset_; }
  int64_t end() const { return end_; }

 private:
  int64_t offset_;
  int64_t second_;
  std::optional<int64_t> latest_;
  int64_t end_ = 0;
};

class SourceTrack : public NonCopyable {
 public:
  SourceTrack(SourceStreams& streams, const AVStream& stream)
      : streams_(streams), stream_(stream), timeline_(streams.origin(stream), stream.time_base) {}

  virtual frames::Track describe() const = 0;
  // Returns nothing at the end, or while the other track has to be taken first.
  virtual std::optional<Sample> next() = 0;
  // Call it only after `next` has returned nothing.
  virtual bool hasEnded() const { return streams_.hasEnded(stream_); }
  virtual int64_t endTime() const { return timeline_.end(); }
  // Counts the undecodable pictures before the first key frame, in a stream that starts in mid-GOP.
  virtual uint64_t skippedAtStart() const { return 0; }
  uint64_t pictureCount() const { return pictureCount_; }
  bool isHighDynamicRange() const;

 protected:
  // These describe the video track. The rate is 0/1 if unknown.
  AVRational frameRate() const;
  int64_t usualDuration() const;
  // Reports damage at the time that the track has reached.
  void report(Damage::Kind kind, std::string cause) const;

  uint64_t pictureCount_ = 0;
  SourceStreams& streams_;
  const AVStream& stream_;
  Timeline timeline_;
};

class AudioTrack : public SourceTrack {
 public:
  AudioTrack(SourceStreams& streams, const AVStream& stream);
  frames::Track describe() const override;
  std::optional<Sample> next() override;

 private:
  bool isIntact(const AVPacket& packet);

  Codec decoder_;  // used only to find damage
  Frame decoded_ = makeFrame();
  bool hasDecoded_ = false;
  // A packet that fails to decode is damage if another packet follows, and a cut if none does.
  bool latestHasFailed_ = false;
};

class PictureTrack : public SourceTrack {
 public:
  PictureTrack(SourceStreams& streams, int quality)
      : SourceTrack(streams, streams.video()), quality_(quality), source_(streams) {}
  frames::Track describe() const override;
  std::optional<Sample> next() override;

  bool hasEnded() const override { return source_.hasEnded(); }
  uint64_t skippedAtStart() const override { return source_.skippedAtStart(); }

 private:
  void convertToRgb(Size size);

  int quality_;
  PictureSource source_;
  Frame rgb_ = makeFrame();
  Scaler scaler_;
  std::array<int, 5> scalerInput_{};
};

}  // namespace pxc::media
