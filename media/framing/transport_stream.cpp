// The MPEG transport stream (ITU-T H.222.0, 2.4): fixed-size packets, with a continuity_counter for each PID.
#include <algorithm>
#include <array>
#include <map>

#include "media/framing/framing.h"

namespace pxc::media {
namespace {

constexpr size_t kTransportPacketSize = 188;
constexpr uint8_t kSyncByte = 0x47;
constexpr uint32_t kPatPid = 0;
constexpr size_t kPesPrefixSize = 6;
constexpr size_t kPesSizeThroughPts = 14;

struct PacketLayout {
  size_t size;
  size_t prefix;

  bool repeatsIn(ByteView bytes, size_t count) const {
    for (size_t i = 0; i < count; ++i) {
      if (bytes[i * size + prefix] != kSyncByte) return false;
    }
    return true;
  }
};

// Packets are plain, or follow an M2TS timestamp, or are followed by Reed-Solomon parity.
constexpr std::array<PacketLayout, 3> kPacketLayouts = {{{188, 0}, {192, 4}, {204, 0}}};

struct TransportPacket {
  explicit TransportPacket(ByteView bytes)
      : pid(readBigEndian(bytes.subspan(1, 2)) & 0x1fff),
        counter(bytes[3] & 15),
        hasError((bytes[1] & 0x80) != 0) {
    const bool hasAdaptation = (bytes[3] & 0x20) != 0;
    isDiscontinuous = hasAdaptation && bytes[4] > 0 && (bytes[5] & 0x80) != 0;
    if ((bytes[3] & 0x10) != 0)
      payload = bytes.subspan(std::min<size_t>(hasAdaptation ? 5 + bytes[4] : 4, bytes.size()));
    startsPes =
        (bytes[1] & 0x40) != 0 && payload.size() >= kPesPrefixSize && readBigEndian(payload.first(3)) == 1;
  }

  // The value includes the marker bits, which do not affect comparisons.
  std::optional<uint64_t> pts() const {
    if (!startsPes || payload.size() < kPesSizeThroughPts || (payload[7] & 0x80) == 0) return std::nullopt;
    return readBigEndian(payload.subspan(9, 5)) & 0xfffffffff;
  }

  uint32_t pid;
  int counter;
  bool hasError;
  bool isDiscontinuous;
  bool startsPes;
  ByteView payload{};
};

class TransportStreamFraming : public Framing {
 public:
  TransportStreamFraming(PacketLayout layout, size_t start)
      : Framing("MPEG-TS"), layout_(layout), start_(start) {}

 private:
  struct Stream {
    int counter = 0;
    uint64_t offset = 0;  // where the stream's latest packet starts
    uint64_t pts = 0;
    uint64_t missing = 0;  // bytes still due in a PES packet that gives its length
  };

  std::optional<uint64_t> step(ByteView head) override {
    if (offset() < start_) return start_;
    if (head[layout_.prefix] != kSyncByte) return std::nullopt;
    const TransportPacket packet(head.subspan(layout_.prefix, kTransportPacketSize));
    if (packet.pid == kPatPid) latestPat_ = offset();
    const auto stream = streams_.find(packet.pid);
    if (stream != streams_.end()) {
      follow(stream->second, packet);
    } else if (packet.startsPes) {
      take(streams_[packet.pid], packet);
    }
    return layout_.size;
  }

  // An appended recording opens with its PAT, and restarts its continuity counters or its timestamps.
  bool beginsRecording(const Stream& stream, const TransportPacket& packet) const {
    return packet.startsPes && latestPat_ > stream.offset &&
           (packet.counter <= 1 || packet.pts().value_or(stream.pts) < stream.pts);
  }

  void follow(Stream& stream, const TransportPacket& packet) {
    const Extent<uint64_t> since = {stream.offset, offset()};
    if (packet.hasError) report("an MPEG-TS packet is marked as received in error", {offset(), offset()});
    stream.counter = packet.isDiscontinuous && packet.payload.empty() ? packet.counter : stream.counter;
    // A packet may be sent twice.
    if (packet.payload.empty() || (packet.counter == stream.counter && !packet.startsPes)) return;
    const bool follows = packet.counter == (stream.counter + 1) % 16 || packet.counter == stream.counter ||
                         packet.isDiscontinuous || beginsRecording(stream, packet);
    const bool isShort = packet.startsPes && stream.missing > 0 && packet.pts() != stream.pts;
    if (!follows || isShort) {
      report("MPEG-TS packets are missing", since);
      stream.missing = 0;
    }
    take(stream, packet);
  }

  void take(Stream& stream, const TransportPacket& packet) const {
    stream.counter = packet.counter;
    stream.offset = offset();
    stream.pts = packet.pts().value_or(stream.pts);
    if (packet.startsPes) stream.missing = kPesPrefixSize + readBigEndian(packet.payload.subspan(4, 2));
    stream.missing -= std::min<uint64_t>(stream.missing, packet.payload.size());
  }

  bool resynchronise(ByteView head) override {
    if (!layout_.repeatsIn(head, 3)) return false;
    streams_.clear();
    return true;
  }

  const char* unfinished() const override {
    const bool isShort =
        std::ranges::any_of(streams_, [](const auto& each) { return each.second.missing > 0; });
    return isShort ? "its last PES packet is incomplete" : nullptr;
  }

  PacketLayout layout_;
  size_t start_;
  uint64_t latestPat_ = 0;
  std::map<uint32_t, Stream> streams_;  // the streams that carry PES packets, by PID
};

}  // namespace

// A capture may begin in the middle of a packet.
std::unique_ptr<Framing> transportStreamFraming(ByteView start) {
  for (const PacketLayout& layout : kPacketLayouts) {
    for (size_t at = 0; at < layout.size; ++at) {
      if (layout.repeatsIn(start.subspan(at), 5)) return std::make_unique<TransportStreamFraming>(layout, at);
    }
  }
  return nullptr;
}

}  // namespace pxc::media
