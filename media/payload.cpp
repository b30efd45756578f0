#include "media/payload.h"

#include "codec/nal_codec.h"
#include "frames/jpeg_encoder.h"
#include "media/contents.h"

namespace pxc::media {
namespace {

// The common flags fit the first byte of a varint.
enum RecordFlag : uint16_t {
  kHasPosition = 2,
  kHasOffset = 4,
  kHasDelay = 8,
  kHasDuration = 16,
  kIsLastRecord = 32,
  kHasSideData = 256
};
// Each of these pairs a record's flag with a packet's.
constexpr std::array<std::pair<uint32_t, int>, 3> kPacketFlags = {
    {{1, AV_PKT_FLAG_KEY}, {64, AV_PKT_FLAG_DISPOSABLE}, {128, AV_PKT_FLAG_DISCARD}}};
constexpr uint32_t kFirstVersionLengthSize = 4;

// A transport stream gives every packet its stream's id, which a muxer works out for itself.
std::vector<AVPacketSideData> sideDataToKeep(const AVPacket& packet) {
  std::vector<AVPacketSideData> kept(packet.side_data, packet.side_data + packet.side_data_elems);
  std::erase_if(kept, [](const AVPacketSideData& data) { return data.type == AV_PKT_DATA_MPEGTS_STREAM_ID; });
  return kept;
}

// A record's position counts from here, which keeps it short.
int64_t positionAfter(const AVPacket* previous) {
  return previous != nullptr && previous->pos >= 0 ? av_sat_add64(previous->pos, previous->size) : 0;
}

int64_t defaultDuration(const AVPacket* previous) { return previous != nullptr ? previous->duration : 0; }

Packet readRecord(WireReader& reader, int64_t time, const AVPacket* previous) {
  const uint32_t flags = reader.varint();
  const int64_t pts = av_sat_add64(previous != nullptr ? previous->pts : time,
                                   (flags & kHasOffset) != 0 ? reader.signedVarint() : 0);
  const int64_t dts = av_sat_sub64(pts, (flags & kHasDelay) != 0 ? reader.signedVarint() : 0);
  const int64_t duration = (flags & kHasDuration) != 0 ? reader.signedVarint() : defaultDuration(previous);
  const int64_t place = (flags & kHasPosition) != 0 ? reader.signedVarint() : 0;
  const uint8_t strippedSize = (place & 1) != 0 ? reader.number<uint8_t>() : 0;
  std::vector<SideData> sideData((flags & kHasSideData) != 0 ? reader.number<uint8_t>() : 0);
  for (SideData& data : sideData) data = {reader.number<uint8_t>(), reader.lengthPrefixed<uint32_t>()};
  Packet packet =
      packetOf(reader.bytes((flags & kIsLastRecord) != 0 ? reader.rest().size() : reader.varint()));
  packet->pts = pts;
  packet->dts = dts;
  packet->pos = (flags & kHasPosition) != 0 ? av_sat_add64(positionAfter(previous), place >> 1) : -1;
  reader.require(strippedSize <= packet->size);
  setStrippedSize(*packet, strippedSize);
  packet->duration = std::max<int64_t>(duration, 0);
  for (const auto& [own, theirs] : kPacketFlags) packet->flags |= (flags & own) != 0 ? theirs : 0;
  for (const SideData& data : sideData) data.addTo(*packet);
  return packet;
}

// Puts the clear start of each NAL unit back in its place. The first version left out their lengths too.
Bytes joined(const NalLayout& layout, ByteView payload, bool addsLengths) {
  Bytes whole;
  whole.reserve(payload.size() + kKiB);
  for (const SplitNalUnit& nalUnit : layout.nalUnits) {
    append(whole, payload.first(nalUnit.skippedSize));
    if (addsLengths)
      appendBigEndian(whole, nalUnit.clear.size() + nalUnit.sealedSize, kFirstVersionLengthSize);
    append(whole, nalUnit.clear);
    append(whole, payload.subspan(nalUnit.skippedSize, nalUnit.sealedSize));
    payload = payload.subspan(nalUnit.skippedSize + nalUnit.sealedSize);
  }
  append(whole, payload);
  return whole;
}

// A JPEG picture, and any message of the first version, is one packet with no record around it.
Packet barePacketIn(const frames::Header& header, ByteView payload) {
  const NalLayout* layout = header.nalLayout();
  Packet packet = layout != nullptr ? packetOf(joined(*layout, payload, true))
                  : header.picture  ? packetOf(frames::jpegIn(payload, header.picture->rectangles[0]))
                                    : packetOf(payload);
  packet->pts = header.time;
  packet->dts = av_sat_sub64(header.time, layout != nullptr ? layout->delay : 0);
  packet->flags =
      (header.key ? AV_PKT_FLAG_KEY : 0) | (layout != nullptr && layout->hidden ? AV_PKT_FLAG_DISCARD : 0);
  return packet;
}

}  // namespace

// FFmpeg leaves `opaque_ref` to the application, and copies and frees it with the packet.
uint8_t strippedSizeOf(const AVPacket& packet) {
  return packet.opaque_ref != nullptr ? packet.opaque_ref->data[0] : 0;
}

void setStrippedSize(AVPacket& packet, uint8_t size) {
  av_buffer_unref(&packet.opaque_ref);
  if (size == 0) return;
  packet.opaque_ref = allocated(av_buffer_alloc(1));
  packet.opaque_ref->data[0] = size;
}

void appendRecordStart(Bytes& payload, const AVPacket& packet, int64_t time, bool isLast,
                       const AVPacket* previous) {
  const std::vector<AVPacketSideData> sideData = sideDataToKeep(packet);
  const int64_t offset = av_sat_sub64(packet.pts, previous != nullptr ? previous->pts : time);
  const bool hasDuration = packet.duration != defaultDuration(previous);
  const int64_t delay = av_sat_sub64(packet.pts, packet.dts);
  uint32_t flags = (packet.pos >= 0 ? kHasPosition : 0) | (offset != 0 ? kHasOffset : 0) |
                   (delay != 0 ? kHasDelay : 0) | (sideData.empty() ? 0 : kHasSideData) |
                   (hasDuration ? kHasDuration : 0) | (isLast ? kIsLastRecord : 0);
  for (const auto& [own, theirs] : kPacketFlags) flags |= (packet.flags & theirs) != 0 ? own : 0;
  appendVarint(payload, flags);
  if (offset != 0) appendSignedVarint(payload, offset);
  if (delay != 0) appendSignedVarint(payload, delay);
  if (hasDuration) appendSignedVarint(payload, packet.duration);
  if (packet.pos >= 0) {
    const uint8_t strippedSize = strippedSizeOf(packet);
    appendSignedVarint(payload, 2 * (packet.pos - positionAfter(previous)) + (strippedSize > 0 ? 1 : 0));
    if (strippedSize > 0) payload.push_back(strippedSize);
  }
  if (!sideData.empty()) payload.push_back(static_cast<uint8_t>(sideData.size()));
  for (const AVPacketSideData& data : sideData) {
    payload.push_back(static_cast<uint8_t>(data.type));
    appendLengthPrefixed<uint32_t>(payload, {data.data, data.size});
  }
  if (!isLast) appendVarint(payload, packet.size);
}

std::vector<Packet> packetsIn(const frames::Header& header, ByteView payload) {
  std::vector<Packet> packets;
  if (header.last) return packets;
  if (header.picture || header.version == frames::kFirstVersion) {
    packets.push_back(barePacketIn(header, payload));
    return packets;
  }
  const Bytes whole = header.layout ? joined(*header.layout, payload, false) : Bytes{};
  WireReader reader(header.layout ? whole : payload, PXC_ERROR_FORMAT,
                    "a message is authentic, but its packets are malformed; seal the video again");
  do {
    reader.require(packets.size() < (header.layout ? 1 : kMaxPacketsInMessage));
    packets.push_back(readRecord(reader, header.time, packets.empty() ? nullptr : packets.back().get()));
  } while (!reader.rest().empty());
  return packets;
}

std::vector<ProtectedNalUnit> protectedNalUnitsOf(const NalLayout& layout, Memory payload) {
  std::vector<ProtectedNalUnit> nalUnits;
  for (const Bytes& set : layout.parameterSets) nalUnits.push_back({set});
  for (const SplitNalUnit& nalUnit : layout.nalUnits) {
    payload = payload + nalUnit.skippedSize;
    nalUnits.push_back({.bytes = nalUnit.clear, .rest = payload, .restSize = nalUnit.sealedSize});
    payload = payload + nalUnit.sealedSize;
  }
  return nalUnits;
}

Packet withParameterSets(const AVPacket& packet, std::span<const Bytes> sets, uint32_t lengthSize) {
  Bytes bytes;
  for (const Bytes& set : sets) {
    if (lengthSize > 0) {
      appendNalUnit(bytes, set, lengthSize);
    } else {
      append(bytes, Bytes{0, 0, 0, 1});
      append(bytes, set);
    }
  }
  append(bytes, bytesOf(packet));
  return withBytes(packet, bytes);
}

}  // namespace pxc::media
