// Reads the video, audio and subtitles of an MP4 file.
#pragma once

#include <deque>

#include "media/cenc/mp4_formats.h"
#include "media/cenc/sample_stream.h"
#include "media/mp4/cursor.h"

namespace pxc::media {

constexpr const char* kSamplesPastEnd = "it lists samples past its end";

// After damage that is reported, a video track resumes at its next sync sample.
class Mp4Stream : public SampleStream {
 public:
  Mp4Stream(std::unique_ptr<Source> source, const StreamOptions& options);

  std::optional<TrackPacket> next() override;
  // Advances as `next` does, but does not fetch the sample's bytes.
  std::optional<mp4::LocatedSample> nextLocation();
  std::vector<Coverage> survey() override;
  bool canSeek() const override { return source_->canSeek(); }
  void seek(int64_t microseconds) override;
  void interrupt() override { source_->interrupt(); }

 private:
  int64_t microsecondsOf(const mp4::LocatedSample& sample, int64_t ticks) const;
  std::optional<TrackPacket> read(const mp4::LocatedSample& sample);
  void queueCues(const mp4::LocatedSample& sample, const TrackPacket& packet);
  void reportGapBefore(const mp4::LocatedSample& sample);
  void leaveOut(const mp4::LocatedSample& sample, Damage::Kind kind, const char* cause);

  std::unique_ptr<Source> source_;
  DamageHandler onDamage_;
  bool isJoined_;
  std::map<uint32_t, int64_t> ends_;  // of each track's latest sample, in microseconds
  mp4::Movie movie_;
  Mp4Formats formats_;
  std::optional<mp4::Cursor> cursor_;
  std::set<uint32_t> awaitingSync_;  // the tracks that wait for a sync sample
  std::deque<TrackPacket> cues_;     // a sample of subtitles may have several
};

}  // namespace pxc::media
