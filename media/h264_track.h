// Turns a source's H.264 packets into samples to seal, without decoding. Each NAL unit is split into its
// clear header and the rest.
#pragma once

#include "codec/h264/nal_units.h"
#include "media/pts_generator.h"

namespace pxc::media {

class H264Track : public SourceTrack {
 public:
  // Throws PXC_ERROR_UNSUPPORTED or PXC_ERROR_FORMAT, here or later, for a stream that could not be played.
  // A damaged picture is reported and left out.
  explicit H264Track(SourceStreams& streams);

  frames::Track describe() const override;
  std::optional<Sample> next() override;
  bool hasEnded() const override { return SourceTrack::hasEnded() && ptsGenerator_.isEmpty(); }
  int64_t endTime() const override { return end_; }
  uint64_t skippedAtStart() const override { return skippedAtStart_; }

 private:
  void takeConfig(ByteView bytes);
  std::optional<Sample> take(const AVPacket& packet);
  std::optional<Sample> takeOrReport(const AVPacket& packet);
  void setTimes(const AVPacket& packet, int64_t duration, Sample& sample);

  Appearance appearance_;
  uint32_t lengthSize_ = 0;
  h264::ParameterSets sets_;
  PictureSetup setup_;
  h264::Sequencer sequencer_;
  // Once the parameter sets differ from the set-up's, each key frame repeats them all, so that a seek finds
  // them.
  bool setsHaveChanged_ = false;
  bool setsAreDue_ = false;
  uint64_t skippedAtStart_ = 0;
  std::optional<int64_t> decodeTime_;
  bool followsLoss_ = false;
  bool lacksTimes_ = false;
  PtsGenerator ptsGenerator_;
  int64_t end_ = 0;
};

// Returns the NAL units of a sealed H.264 picture. `payload` locates its plaintext.
std::vector<ProtectedNalUnit> protectedNalUnitsOf(const H264Layout& layout, Memory payload);
// Joins the NAL units of a sealed H.264 picture into an MP4 sample.
Bytes joinNalUnits(const H264Layout& layout, ByteView payload);

}  // namespace pxc::media
