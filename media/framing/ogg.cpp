// Ogg (RFC 3533): pages with a checksum and a sequence number. The last page of each stream is marked.
#include <map>
#include <numeric>

#include "media/framing/framing.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace pxc::media {
namespace {

constexpr size_t kChecksumOffset = 22;
constexpr size_t kPageHeaderSize = 27;
constexpr uint8_t kBeginsStream = 2;
constexpr uint8_t kEndsStream = 4;
constexpr size_t kMaxOpenStreams = 1024;

bool isOggPage(ByteView head) { return hasText(head, 0, "OggS") && head[4] == 0; }

class OggFraming : public Framing {
 public:
  OggFraming() : Framing("Ogg") {}

 private:
  struct Stream {
    uint32_t nextPage = 0;
    bool hasData = false;
  };

  std::optional<uint64_t> step(ByteView head) override {
    if (!isOggPage(head) || streams_.size() > kMaxOpenStreams) return std::nullopt;
    const ByteView lacing = head.subspan(kPageHeaderSize, head[kPageHeaderSize - 1]);
    const uint64_t size = std::accumulate(lacing.begin(), lacing.end(), kPageHeaderSize + lacing.size());

    // The checksum is computed with its own field set to zeros.
    Bytes start(head.begin(), head.begin() + kChecksumOffset);
    start.resize(kChecksumOffset + 4);
    verify({AV_CRC_32_IEEE,
            {offset() + start.size(), offset() + size},
            av_crc(av_crc_get_table(AV_CRC_32_IEEE), 0, start.data(), start.size()),
            AV_RB32(&head[kChecksumOffset])});

    const uint32_t serial = AV_RL32(&head[14]);
    const uint32_t page = AV_RL32(&head[18]);
    Stream& stream = streams_[serial];
    // A capture of a broadcast goes from the headers, whose granule position is 0, to a later page.
    if (stream.hasData && page != stream.nextPage && (head[5] & kBeginsStream) == 0)
      report("an Ogg page is missing", {offset(), offset()});
    stream = {page + 1, AV_RL64(&head[6]) != 0};
    if ((head[5] & kEndsStream) != 0) streams_.erase(serial);
    return size;
  }

  bool resynchronise(ByteView head) override { return isOggPage(head); }
  bool isComplete() const override { return streams_.empty(); }
  const char* unfinished() const override {
    return isComplete() ? nullptr : "an Ogg stream lacks its last page";
  }

  std::map<uint32_t, Stream> streams_;  // the streams that have not ended, by serial number
};

}  // namespace

std::unique_ptr<Framing> oggFraming(ByteView start) {
  return isOggPage(start) ? std::make_unique<OggFraming>() : nullptr;
}

}  // namespace pxc::media
