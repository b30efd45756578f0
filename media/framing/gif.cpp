// GIF89a: images and extensions, each followed by a chain of sub-blocks that ends in an empty one.
#include "media/framing/framing.h"

namespace pxc::media {
namespace {

constexpr uint8_t kExtensionIntroducer = 0x21;
constexpr uint8_t kImageSeparator = 0x2c;
constexpr uint8_t kGifTrailer = 0x3b;
constexpr uint64_t kGifHeaderSize = 13;  // with the logical screen descriptor
constexpr uint64_t kImageDescriptorSize = 10;

uint64_t colourTableSize(uint8_t flags) { return (flags & 0x80) != 0 ? uint64_t{6} << (flags & 7) : 0; }

class GifFraming : public Framing {
 public:
  GifFraming() : Framing("GIF") {}

 private:
  std::optional<uint64_t> step(ByteView head) override {
    if (offset() == 0) return kGifHeaderSize + colourTableSize(head[10]);
    if (hasEnded_) return std::nullopt;
    // Some encoders write a second empty sub-block.
    if (isInSubBlocks_ || head[0] == 0) {
      isInSubBlocks_ = head[0] != 0;
      return 1 + head[0];
    }
    hasEnded_ = head[0] == kGifTrailer;
    if (hasEnded_) return 1;
    if (head[0] != kExtensionIntroducer && head[0] != kImageSeparator) return std::nullopt;
    isInSubBlocks_ = true;
    // An image's data opens with its LZW code size.
    return head[0] == kImageSeparator ? kImageDescriptorSize + colourTableSize(head[9]) + 1 : 2;
  }

  // Parsing resumes at a graphic control extension, which opens each frame of an animation.
  bool resynchronise(ByteView head) override { return hasText(head, 0, "\x21\xf9\x04"); }
  bool isComplete() const override { return hasEnded_; }
  // Some encoders leave the trailer out.
  const char* unfinished() const override {
    return isInSubBlocks_ ? "its last image is incomplete" : nullptr;
  }

  bool isInSubBlocks_ = false;
  bool hasEnded_ = false;
};

}  // namespace

std::unique_ptr<Framing> gifFraming(ByteView start) {
  return hasText(start, 0, "GIF8") ? std::make_unique<GifFraming>() : nullptr;
}

}  // namespace pxc::media
