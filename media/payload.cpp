#include "media/payload.h"

#include "codec/nal_codec.h"
#include "frames/jpeg_encoder.h"
#include "media/contents.h"

namespace pxc::media {
namespace {

enum RecordFlag : uint8_t {
  kHasPosition = 8,
  kHasOffset = 16,
  kHasDelay = 32,
  kHasSideData = 64,
  kIsLastRecord = 128
};
// A record's lowest flags stand for these.
constexpr std::array kPacketFlags = {AV_PKT_FLAG_KEY, AV_PKT_FLAG_DISCARD, AV_PKT_FLAG_DISPOSABLE};
constexpr uint32_t kFirstVersionLengthSize = 4;

// A transport stream gives every packet its stream's id, which a muxer works out for itself.
std::vector<AVPacketSideData> sideDataToKeep(const AVPacket& packet) {
  std::vector<AVPacketSideData> kept(packet.side_data, packet.side_data + packet.side_data_elems);
  std::erase_if(kept, [](const AVPacketSideData& data) { return data.type == AV_PKT_DATA_MPEGTS_STREAM_ID; });
  return kept;
}

Packet readRecord(WireReader& reader, int64_t time) {
  const auto flags = reader.number<uint8_t>();
  const int64_t pts = av_sat_add64(time, (flags & kHasOffset) != 0 ? reader.signedVarint() : 0);
  const int64_t dts = av_sat_sub64(pts, (flags & kHasDelay) != 0 ? reader.signedVarint() : 0);
  const int64_t duration = reader.signedVarint();
  const int64_t position = (flags & kHasPosition) != 0 ? reader.signedVarint() : -1;
  std::vector<SideData> sideData((flags & kHasSideData) != 0 ? reader.number<uint8_t>() : 0);
  for (SideData& data : sideData) data = {reader.number<uint8_t>(), reader.lengthPrefixed<uint32_t>()};
  Packet packet =
      packetOf(reader.bytes((flags & kIsLastRecord) != 0 ? reader.rest().size() : reader.varint()));
  packet->pts = pts;
  packet->dts = dts;
  packet->pos = position;
  packet->duration = std::max<int64_t>(duration, 0);
  for (size_t bit = 0; bit < kPacketFlags.size(); ++bit)
    packet->flags |= (flags >> bit & 1) * kPacketFlags.at(bit);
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

void appendRecordStart(Bytes& payload, const AVPacket& packet, int64_t time, bool isLast) {
  const std::vector<AVPacketSideData> sideData = sideDataToKeep(packet);
  const int64_t offset = av_sat_sub64(packet.pts, time);
  const int64_t delay = av_sat_sub64(packet.pts, packet.dts);
  uint32_t flags = (packet.pos >= 0 ? kHasPosition : 0) | (offset != 0 ? kHasOffset : 0) |
                   (delay != 0 ? kHasDelay : 0) | (sideData.empty() ? 0 : kHasSideData) |
                   (isLast ? kIsLastRecord : 0);
  for (size_t bit = 0; bit < kPacketFlags.size(); ++bit)
    flags |= (packet.flags & kPacketFlags.at(bit)) != 0 ? 1U << bit : 0;
  payload.push_back(static_cast<uint8_t>(flags));
  if (offset != 0) appendSignedVarint(payload, offset);
  if (delay != 0) appendSignedVarint(payload, delay);
  appendSignedVarint(payload, packet.duration);
  if (packet.pos >= 0) appendSignedVarint(payload, packet.pos);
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
    packets.push_back(readRecord(reader, header.time));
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
