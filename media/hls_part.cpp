#include "media/hls_part.h"

#include <algorithm>

#include "media/framing/framing.h"

namespace pxc::media {
namespace {

// This many bytes hold a whole frame of any packed audio, and the header of a usual MP4 fragment.
constexpr size_t kSegmentHeadSize = 8 * kKiB;
constexpr uint64_t kMaxSegmentPadding = 64 * kMiB;
constexpr size_t kTsPacketSize = 188;
constexpr uint8_t kTsSyncByte = 0x47;

// Recognises what has no Framing: packed audio, subtitles, a playlist, or too few TS packets to identify.
bool isOtherMedia(Bytes head) {
  if (head[0] == kTsSyncByte && head.size() < Framing::kHeadSize) return head.size() % kTsPacketSize == 0;
  const auto size = static_cast<int>(head.size());
  head.resize(head.size() + AVPROBE_PADDING_SIZE);
  const AVProbeData data = {.filename = "", .buf = head.data(), .buf_size = size};
  int score = 0;
  av_probe_input_format3(&data, 1, &score);
  return score > 0 || hasText(head, 0, "ID3") || hasText(head, 0, "#EXTM3U");
}

class CheckedSegment : public ByteStream {
 public:
  CheckedSegment(std::unique_ptr<ByteStream> stream, bool isByteRange,
                 std::function<void(const std::string&)> onDamage)
      : stream_(std::move(stream)), isByteRange_(isByteRange), onDamage_(std::move(onDamage)) {}

  size_t read(MutableBytes to) override {
    if (!std::exchange(hasBegun_, true)) begin();
    if (!unread_.empty()) {
      const size_t count = std::min(to.size(), unread_.size());
      std::copy_n(unread_.begin(), count, to.begin());
      unread_ = unread_.subspan(count);
      return count;
    }
    if (const size_t count = hasEnded_ ? 0 : stream_->read(to); count > 0) {
      inspect(to.first(count));
      return count;
    }
    if (!std::exchange(hasEnded_, true)) finish();
    const size_t count = std::min<uint64_t>(to.size(), padding_);
    std::fill_n(to.begin(), count, 0);
    padding_ -= count;
    return count;
  }
  std::optional<uint64_t> size() const override { return stream_->size(); }
  std::string finalUrl() const override { return stream_->finalUrl(); }

 private:
  void begin() {
    size_t size = 0;
    while (size < head_.size() && !hasEnded_) {
      const size_t count = stream_->read(MutableBytes(head_).subspan(size));
      hasEnded_ = count == 0;
      size += count;
    }
    framing_ = mp4Framing(head_);
    isMp4_ = framing_ != nullptr;
    if (!isMp4_) framing_ = transportStreamFraming(head_);
    head_.resize(size);
    if (size == 0) return onDamage_("it is empty");
    if (!framing_ && !isOtherMedia(head_)) {
      hasEnded_ = true;
      return onDamage_("it is not video or audio");
    }
    inspect(head_);
    if (hasEnded_) finish();
    // A fragment with a broken header is dropped, since it would make the demuxer misread the next one.
    if (hasEnded_ && isMp4_ && isDamaged_) {
      padding_ = 0;
    } else {
      unread_ = head_;
    }
  }

  void inspect(ByteView bytes) {
    if (framing_) framing_->feed(offset_, bytes);
    offset_ += bytes.size();
    report();
  }

  void finish() {
    if (!framing_) return;
    framing_->finish(offset_);
    report();
    // The MP4 demuxer goes by sizes, so it would take the next segment for the rest of this one.
    if (isMp4_ && isDamaged_ && framing_->declaredSize() > offset_)
      padding_ = std::min(framing_->declaredSize() - offset_, kMaxSegmentPadding);
  }

  void report() {
    if (!framing_) return;
    for (const Damage& damage : framing_->takeDamage()) {
      const bool isCut = damage.kind == Damage::Kind::CutOff;
      if (isCut && isByteRange_) continue;
      isDamaged_ = true;
      onDamage_(isCut ? fmt::format("it is cut off at byte {}: {}", offset_, damage.cause) : damage.cause);
    }
  }

  std::unique_ptr<ByteStream> stream_;
  bool isByteRange_;
  std::function<void(const std::string&)> onDamage_;
  Bytes head_ = Bytes(kSegmentHeadSize);
  ByteView unread_;
  std::unique_ptr<Framing> framing_;
  uint64_t offset_ = 0;
  uint64_t padding_ = 0;
  bool hasBegun_ = false;
  bool hasEnded_ = false;
  bool isMp4_ = false;
  bool isDamaged_ = false;
};

}  // namespace

std::unique_ptr<ByteStream> checkedSegment(std::unique_ptr<ByteStream> stream, bool isByteRange,
                                           std::function<void(const std::string&)> onDamage) {
  return std::make_unique<CheckedSegment>(std::move(stream), isByteRange, std::move(onDamage));
}

}  // namespace pxc::media
