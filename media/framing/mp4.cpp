// MP4 and QuickTime: the top-level boxes, and the boxes within each `moof`.
#include "media/framing/framing.h"
#include "media/mp4/movie.h"

namespace pxc::media {
namespace {

class Mp4Framing : public Framing {
 public:
  Mp4Framing() : Framing("MP4") {}

 private:
  std::optional<uint64_t> step(ByteView head) override {
    if (isInIndex_) readIndex();
    // An `mdat` of size 0 runs to the file's end, so only the sample table can show a cut.
    isOpenEnded_ = isOpenEnded_ || (readBigEndian(head.first(4)) == 0 && hasText(head, 4, "mdat"));
    std::optional<mp4::BoxHeader> box;
    if (!isOpenEnded_) bestEffort([&] { box = mp4::BoxHeader::parse(head, 0); });
    if (!box || !box->hasPlausibleType() || (isComplete() && !holdsMedia(box->type))) return std::nullopt;
    if (offset() < fragmentEnd_ && box->size > fragmentEnd_ - offset()) return std::nullopt;
    return enter(*box);
  }

  static bool holdsMedia(const std::string& type) {
    return type == "moov" || type == "moof" || type == "mdat";
  }

  uint64_t enter(const mp4::BoxHeader& box) {
    const uint64_t end = offset() + std::min<uint64_t>(box.size, INT64_MAX);
    if (holdsMedia(box.type)) declareSize(end);
    if (box.type == "moov") hasMovie_ = true;
    if (box.type == "mdat") awaitsSamples_ = false;
    if (box.type == "mfra") isFragmented_ = false;
    if (box.type == "sidx" && box.size <= kMiB) {
      isInIndex_ = true;
      indexStart_ = box.bodyStart;
    }
    if (box.type == "moof") {
      isFragmented_ = awaitsSamples_ = true;
      fragmentEnd_ = end;
    }
    return box.type == "moof" || box.type == "traf" ? box.bodyStart : box.size;
  }

  void takeBody(ByteView bytes) override {
    if (isInIndex_) append(index_, bytes);
  }

  // The segment index says where the last fragment ends.
  void readIndex() {
    bestEffort([this] {
      declareSize(mp4::seekPointsIn(ByteView(index_).subspan(indexStart_), offset()).back().offset);
    });
    index_.clear();
    isInIndex_ = false;
  }

  bool resynchronise(ByteView head) override {
    fragmentEnd_ = 0;
    return mp4::startsFragment(head);
  }

  bool isComplete() const override {
    return isOpenEnded_ || (hasMovie_ && !awaitsSamples_ && !isFragmented_);
  }
  const char* unfinished() const override {
    return !isComplete() && isFragmented_ && awaitsSamples_ ? "its last fragment has no samples" : nullptr;
  }
  bool needsBodies() const override { return isInIndex_; }

  bool hasMovie_ = false;
  bool awaitsSamples_ = true;
  bool isFragmented_ = false;
  bool isOpenEnded_ = false;
  uint64_t fragmentEnd_ = 0;
  bool isInIndex_ = false;
  Bytes index_;
  uint64_t indexStart_ = 0;
};

}  // namespace

std::unique_ptr<Framing> mp4Framing(ByteView start) {
  return mp4::canStartAFile({start.begin() + 4, start.begin() + 8}) ? std::make_unique<Mp4Framing>()
                                                                    : nullptr;
}

}  // namespace pxc::media
