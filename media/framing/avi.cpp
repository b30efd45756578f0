// AVI: chunks within RIFF and LIST chunks. A muxer that cannot seek leaves the RIFF and LIST sizes at 0 or
// all ones.
#include <algorithm>

#include "media/framing/framing.h"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
}

namespace pxc::media {
namespace {

constexpr uint64_t kChunkHeaderSize = 8;
constexpr uint64_t kListHeaderSize = 12;

bool isAviHeader(ByteView head) { return hasText(head, 0, "RIFF") && hasText(head, 8, "AVI"); }

bool isStreamChunk(ByteView head) {
  return av_isdigit(head[0]) != 0 && av_isdigit(head[1]) != 0 &&
         (hasText(head, 2, "dc") || hasText(head, 2, "db") || hasText(head, 2, "wb"));
}

class AviFraming : public Framing {
 public:
  AviFraming() : Framing("AVI") {}

 private:
  std::optional<uint64_t> step(ByteView head) override {
    const uint64_t size = AV_RL32(&head[4]);
    const uint64_t end = offset() + kChunkHeaderSize + size;
    const bool isSized = size > 4 && size != UINT32_MAX;
    if (isAviHeader(head)) {
      // Cameras often get the RIFF size a little wrong, so only the size of the `movi` list is enforced.
      riffEnd_ = isSized ? end : UINT64_MAX;
      hasIndex_ = false;
      return kListHeaderSize;
    }
    const bool isNamed =
        std::ranges::all_of(head.first(4), [](uint8_t each) { return each >= ' ' && each <= '~'; });
    if (!isNamed || (isComplete() && !isStreamChunk(head))) return std::nullopt;
    if (hasText(head, 0, "LIST") && hasText(head, 8, "movi")) {
      if (isSized) declareSize(end);
      return kListHeaderSize;
    }
    if (offset() < declaredSize() && end > declaredSize()) return std::nullopt;
    if (hasText(head, 0, "LIST") && hasText(head, 8, "rec ")) return kListHeaderSize;
    hasIndex_ = hasText(head, 0, "idx1");
    return kChunkHeaderSize + roundUp(size, 2);
  }

  bool resynchronise(ByteView head) override {
    return isAviHeader(head) || (!isComplete() && (isStreamChunk(head) || hasText(head, 0, "idx1")));
  }

  bool isComplete() const override { return hasIndex_ || offset() >= std::max(riffEnd_, declaredSize()); }
  bool needsBodies() const override { return false; }

  uint64_t riffEnd_ = UINT64_MAX;
  bool hasIndex_ = false;
};

}  // namespace

std::unique_ptr<Framing> aviFraming(ByteView start) {
  return isAviHeader(start) ? std::make_unique<AviFraming>() : nullptr;
}

}  // namespace pxc::media
