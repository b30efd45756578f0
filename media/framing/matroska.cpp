// Matroska and WebM (RFC 9559). A live muxer leaves the size of the Segment unknown, and maybe of each
// Cluster.
#include <algorithm>
#include <array>
#include <bit>

#include "media/ebml.h"
#include "media/framing/framing.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace pxc::media {
namespace {

constexpr std::array<uint32_t, 10> kOuterIds = {
    ebml::kHeader, ebml::kSegment, ebml::kSeekHead,    ebml::kInfo,     ebml::kTracks,
    ebml::kCues,   ebml::kCluster, ebml::kAttachments, ebml::kChapters, ebml::kTags};
// The literals are the IDs of Timestamp, SilentTracks, Position, PrevSize and EncryptedBlock.
constexpr std::array<uint32_t, 7> kClusterIds = {
    ebml::kSimpleBlock, ebml::kBlockGroup, 0xe7, 0x5854, 0xa7, 0xab, 0xaf};

struct EbmlElement {
  uint32_t id;
  size_t headerSize;
  std::optional<uint64_t> bodySize;  // empty for an unknown-sized element

  static std::optional<EbmlElement> parse(ByteView head) {
    const std::optional<ebml::Element> element = ebml::Element::at(head);
    if (!element) return std::nullopt;
    const size_t headerSize = element->body.data() - head.data();
    const size_t sizeSize = headerSize - (std::countl_zero(head[0]) + 1);
    const bool isUnknown = element->size == (uint64_t{1} << 7 * sizeSize) - 1;
    return EbmlElement{element->id, headerSize, isUnknown ? std::nullopt : std::optional(element->size)};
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
        element->id == ebml::kVoid || element->id == ebml::kCrc32 ||
        (std::ranges::count(kClusterIds, element->id) > 0 && (isInSizedCluster || isInLiveCluster_));
    if (!isAllowed || !element->bodySize || isComplete()) return std::nullopt;
    const uint64_t size = element->headerSize + *element->bodySize;
    if (isInSizedCluster && size > clusterEnd_ - offset()) return std::nullopt;
    if (element->id == ebml::kCrc32 && element->bodySize == 4 && offset() == clusterBody_ &&
        isInSizedCluster) {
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
    isInLiveCluster_ = element.id == ebml::kCluster && !element.bodySize;
    if (element.id == ebml::kSegment) {
      // Some recorders write a size of 0 until they have finished.
      segmentEnd_ = end > body ? end : UINT64_MAX;
    } else if (element.id == ebml::kCluster) {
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
  return ebml::startsWith(start, ebml::kHeader) ? std::make_unique<MatroskaFraming>() : nullptr;
}

}  // namespace pxc::media
