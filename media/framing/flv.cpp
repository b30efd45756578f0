// FLV: a header and then tags, each followed by its size again.
#include "media/framing/framing.h"

namespace pxc::media {
namespace {

constexpr uint64_t kTagHeaderSize = 11;
constexpr uint64_t kPreviousTagSizeSize = 4;

bool isFlvHeader(ByteView head) { return hasText(head, 0, "FLV\x01"); }

// Accepts audio, video and script data tags with a StreamID of 0.
bool isFlvTag(ByteView head) {
  const int type = head[0] & 0xdf;
  return (type == 8 || type == 9 || type == 18) && readBigEndian(head.subspan(8, 3)) == 0;
}

class FlvFraming : public Framing {
 public:
  FlvFraming() : Framing("FLV") {}

 private:
  std::optional<uint64_t> step(ByteView head) override {
    if (const std::optional<uint64_t> tagSize = std::exchange(tagSize_, std::nullopt)) {
      // Some muxers get this field wrong throughout.
      const bool isRight = readBigEndian(head.first(kPreviousTagSizeSize)) == *tagSize;
      if (!isRight && rightSizes_ > 1) return std::nullopt;
      rightSizes_ = isRight ? rightSizes_ + 1 : 0;
      return kPreviousTagSizeSize;
    }
    if (isFlvHeader(head)) return readBigEndian(head.subspan(5, 4)) + kPreviousTagSizeSize;
    if (isFlvTag(head)) tagSize_ = kTagHeaderSize + readBigEndian(head.subspan(1, 3));
    return tagSize_;
  }

  bool resynchronise(ByteView head) override { return isFlvHeader(head) || isFlvTag(head); }

  std::optional<uint64_t> tagSize_;
  uint64_t rightSizes_ = 0;
};

}  // namespace

std::unique_ptr<Framing> flvFraming(ByteView start) {
  return isFlvHeader(start) ? std::make_unique<FlvFraming>() : nullptr;
}

}  // namespace pxc::media
