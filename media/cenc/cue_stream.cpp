#include "media/cenc/cue_stream.h"

#include "media/text/cues.h"

namespace pxc::media {
namespace {

constexpr uint64_t kMaxSubtitlesSize = 16 * kMiB;

class CueStream : public SampleStream {
 public:
  explicit CueStream(std::vector<TextCue> cues) : cues_(std::move(cues)) {
    header_.tracks.push_back(format_->clone());
    header_.container = "text";
  }

  std::optional<TrackPacket> next() override {
    while (next_ < cues_.size() && cues_[next_].end <= from_) ++next_;
    if (next_ == cues_.size()) return std::nullopt;
    return TrackPacket{0, cues_[next_++].packet(kCueTimeBase), nullptr, format_};
  }
  bool canSeek() const override { return true; }
  void seek(int64_t microseconds) override {
    next_ = 0;
    from_ = microseconds;
  }
  void interrupt() override {}

 private:
  std::shared_ptr<const CencTrack> format_ = std::make_shared<CencTrack>(CencTrack::webVtt(kCueTimeBase));
  std::vector<TextCue> cues_;
  size_t next_ = 0;
  int64_t from_ = INT64_MIN;
};

}  // namespace

std::unique_ptr<SampleStream> openCueStream(Source& source, InputKind kind) {
  const Bytes file = source.read(0, kMaxSubtitlesSize + 1);
  try {
    if (file.size() > kMaxSubtitlesSize)
      fail(PXC_ERROR_LIMIT, "subtitles are limited to {} MiB", kMaxSubtitlesSize / kMiB);
    return std::make_unique<CueStream>(kind == InputKind::WebVtt ? cuesInWebVtt(file) : cuesInTtml(file));
  } catch (const Error& error) {
    fail(error.status(), "cannot read {}: {}", source.location().name, error.what());
  }
}

}  // namespace pxc::media
