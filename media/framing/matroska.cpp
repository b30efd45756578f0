// Matroska and WebM (RFC 9559). A live muxer leaves the size of the Segment unknown, and maybe of each
// Cluster.
#include <algorithm>
#include <array>
#include <bit>

#include "media/framing/framing.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace pxc::media {
namespace {

constexpr uint64_t kEbmlHeader = 0x1a45dfa3;
constexpr uint64_t kSegment = 0x18538067;
constexpr uint64_t kCluster = 0x1f43b675;
constexpr uint64_t kVoid = 0xec;
constexpr uint64_t kCrc32 = 0xbf;
// SeekHead, Info, Tracks, Cues, Attachments, Chapters and Tags, and the above.
constexpr std::array<uint64_t, 10> kOuterIds = {0x114d9b74, 0x1549a966, 0x1654ae6b,  0x1c53bb6b, 0x1941a469,
                                                0x1043a770, 0x1254c367, kEbmlHeader, kSegment,   kCluster};
// Timestamp, SilentTracks, Position, PrevSize, SimpleBlock, BlockGroup and EncryptedBlock.
constexpr std::array<uint64_t, 7> kClusterIds = {0xe7, 0x5854, 0xa7, 0xab, 0xa3, 0xa0, 0xaf};

struct EbmlElement {
  uint64_t id;
  size_t headerSize;
  std::optional<uint64_t> bodySize;  // nothing if it is unknown

  static std::optional<EbmlElement> parse(ByteView head) {
    const size_t idSize = std::countl_zero(head[0]) + 1;
    const size_t sizeSize = std::countl_zero(head[idSize]) + 1;
    if (idSize > 4 || sizeSize > 8) return std::nullopt;
    const uint64_t unknown = (uint64_t{1} << 7 * sizeSize) - 1;
    const uint64_t size = readBigEndian(head.subspan(idSize, sizeSize)) & unknown;
    return EbmlElement{readBigEndian(head.first(idSize)), idSize + sizeSize,
                       size != unknown ? std::optional(size) : std::nullopt};
  }

  bool isOuter() const { return std::ranges::count(kOuterIds, id) > 0; }
};

class MatroskaFraming : public Framing {
 public:
  MatroskaFraming() : Framing("Matroska") {}

 private:
  std::optional<uint64_t> step(ByteView head) override {
    const std::optional<EbmlElement> element = EbmlElement::parse(head);
    if (!element) return std::nullopt;
    const bool isInSizedCluster = offset() < clusterEnd_;
    if (element->isOuter()) return isInSizedCluster ? std::nullopt : stepOuter(*element);

    const bool isAllowed =
        element->id == kVoid || element->id == kCrc32 ||
        (std::ranges::count(kClusterIds, element->id) > 0 && (isInSizedCluster || isInLiveCluster_));
    if (!isAllowed || !element->bodySize || isComplete()) return std::nullopt;
    const uint64_t size = element->headerSize + *element->bodySize;
    if (isInSizedCluster && size > clusterEnd_ - offset()) return std::nullopt;
    if (element->id == kCrc32 && element->bodySize == 4 && offset() == clusterBody_ && isInSizedCluster) {
      verify({AV_CRC_32_IEEE_LE,
              {offset() + size, clusterEnd_},
              UINT32_MAX,
              ~AV_RL32(&head[element->headerSize])});
    }
    return size;
  }

  std::optional<uint64_t> stepOuter(const EbmlElement& element) {
    const uint64_t body = offset() + element.headerSize;
    const uint64_t end = element.bodySize ? body + *element.bodySize : 0;
    isInLiveCluster_ = element.id == kCluster && !element.bodySize;
    if (element.id == kSegment) {
      // Some recorders write a size of 0 until they have finished.
      segmentEnd_ = end > body ? end : UINT64_MAX;
    } else if (element.id == kCluster) {
      clusterBody_ = body;
      clusterEnd_ = end;
      // The Segment's size has turned out to be wrong.
      if (offset() >= segmentEnd_) segmentEnd_ = UINT64_MAX;
    } else {
      return element.bodySize ? std::optional(end - offset()) : std::nullopt;
    }
    declareSize(end);
    return element.headerSize;
  }

  bool resynchronise(ByteView head) override {
    const std::optional<EbmlElement> element = EbmlElement::parse(head);
    clusterEnd_ = 0;
    return element && element->isOuter();
  }

  bool isComplete() const override { return offset() >= segmentEnd_; }

  uint64_t segmentEnd_ = UINT64_MAX;
  uint64_t clusterBody_ = 0;
  uint64_t clusterEnd_ = 0;
  bool isInLiveCluster_ = false;
};

}  // namespace

std::unique_ptr<Framing> matroskaFraming(ByteView start) {
  return readBigEndian(start.first(4)) == kEbmlHeader ? std::make_unique<MatroskaFraming>() : nullptr;
}

}  // namespace pxc::media
