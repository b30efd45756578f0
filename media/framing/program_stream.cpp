// The MPEG program stream (ITU-T H.222.0, 2.5) and its MPEG-1 forerunner: pack headers and PES packets.
#include "media/framing/framing.h"

namespace pxc::media {
namespace {

constexpr uint64_t kProgramEndCode = 0x1b9;
constexpr uint64_t kPackStartCode = 0x1ba;
constexpr uint64_t kLastStreamCode = 0x1ff;

uint64_t startCodeOf(ByteView head) { return readBigEndian(head.first(4)); }

class ProgramStreamFraming : public Framing {
 public:
  ProgramStreamFraming() : Framing("MPEG-PS") {}

 private:
  std::optional<uint64_t> step(ByteView head) override {
    const uint64_t code = startCodeOf(head);
    if (code < kProgramEndCode || code > kLastStreamCode) return std::nullopt;
    hasEnded_ = code == kProgramEndCode;
    if (hasEnded_) return 4;
    if (code != kPackStartCode) return 6 + readBigEndian(head.subspan(4, 2));
    const bool isMpeg2 = head[4] >> 6 == 1;
    return isMpeg2 ? 14 + (head[13] & 7) : 12;
  }

  bool resynchronise(ByteView head) override {
    return startCodeOf(head) >= kProgramEndCode && startCodeOf(head) <= kLastStreamCode;
  }
  bool isComplete() const override { return hasEnded_; }
  // A Video CD fills its sectors with zeros.
  bool allowsPaddingBetweenElements() const override { return true; }

  bool hasEnded_ = false;
};

}  // namespace

std::unique_ptr<Framing> programStreamFraming(ByteView start) {
  return startCodeOf(start) == kPackStartCode ? std::make_unique<ProgramStreamFraming>() : nullptr;
}

}  // namespace pxc::media
