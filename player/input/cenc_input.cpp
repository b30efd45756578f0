#include "player/input/cenc_input.h"

#include "codec/h264/nal_units.h"

namespace pxc::player {
namespace {

Opened timesOf(const media::TrackPacket& packet) {
  return {packet.packet->pts, packet.packet->pts + packet.packet->duration};
}

// An H.264 key frame that is not an IDR picture may refer to earlier pictures, which a trial would take for
// damage.
bool hasIdrSlice(const media::TrackPacket& packet, ByteView plaintext) {
  bool found = false;
  bestEffort([&] {
    found = std::ranges::count(nalUnitsIn(plaintext, packet.format->lengthSize), h264::kNalIdrSlice,
                               h264::nalTypeOf) > 0;
  });
  return found;
}

}  // namespace

CencInput::CencInput(media::CencReader& reader, pxc_engine* engine, KeyFile keys)
    : ProtectedInput(reader), keys_(engine, std::move(keys)), checkedAudio_(mainAudioOf(reader)) {
  contents_ = reader.contents();
  for (const media::CencTrack& track : reader.details()) configs_.push_back(track.config);
}

std::optional<uint32_t> CencInput::mainAudioOf(const media::CencReader& reader) {
  const auto best = std::ranges::max_element(reader.details(), {}, [](const media::CencTrack& track) {
    return std::pair(track.isAudio(), track.isDefault());
  });
  return best->isAudio() ? std::optional<uint32_t>(best - reader.details().begin()) : std::nullopt;
}

Opened CencInput::check(const media::TrackPacket& packet) {
  std::vector<media::Packet> packets;
  return packet.track == checkedAudio_ && trial_.wants(packet) ? read(packet, packets) : timesOf(packet);
}

Opened CencInput::read(const media::TrackPacket& packet, std::vector<media::Packet>& packets) {
  const media::CencTrack& format = *packet.format;
  if (format.isPicture()) fail(PXC_ERROR_INTERNAL, "a video packet was read as audio");
  if (format.isAudio()) checkedAudio_ = packet.track;
  const Bytes plaintext = keys_.decryptToHost(packet);
  trial_.add(packet, plaintext);
  packets.clear();
  packets.push_back(media::withBytes(*packet.packet, plaintext));
  if (*std::exchange(configs_[packet.track], format.config) != *format.config && !format.config->empty())
    media::SideData{AV_PKT_DATA_NEW_EXTRADATA, *format.config}.addTo(*packets[0]);
  return timesOf(packet);
}

OpenedSample CencInput::openSample(const media::TrackPacket& packet) {
  const frames::TimeBase timeBase = tracks()[packet.track].timeBase;
  const Opened times = timesOf(packet);
  const media::CencTrack& format = *packet.format;
  ProtectedSample sample{{},
                         timeBase.microseconds(times.time),
                         media::isHidden(*packet.packet),
                         format.appearance,
                         packet.protection ? toHex(packet.protection->keyId) : ""};
  sample.takeCencSample(*format.nalCodec, packet.bytes(), format.lengthSize, keys_.runsOf(packet));
  const int64_t end = sample.hidden ? 0 : timeBase.microseconds(times.end);
  return {std::move(sample), format.config, end};
}

ClearPicture CencInput::readPicture(const media::TrackPacket& packet) {
  const media::CencTrack& format = *packet.format;
  const Bytes plaintext = keys_.decryptToHost(packet);
  if (trial_.wants(packet) && (!format.isH264() || hasIdrSlice(packet, plaintext))) {
    trial_.add(packet, plaintext);
    // Waiting for a second trial would show noise until the next key frame.
    trial_.judgeAtOnce(packet);
  }
  const frames::TimeBase timeBase = tracks()[packet.track].timeBase;
  media::Packet clear = media::packetOf(plaintext);
  clear->flags = packet.packet->flags;
  clear->pts = timeBase.microseconds(packet.packet->pts);
  clear->dts = timeBase.microseconds(packet.packet->dts);
  const int64_t end = media::isHidden(*clear) ? 0 : timeBase.microseconds(timesOf(packet).end);
  return {std::move(clear), format.nalCodec != nullptr ? format.config : nullptr, format.appearance, end,
          packet.protection ? toHex(packet.protection->keyId) : ""};
}

void CencInput::checkEnd(const std::exception_ptr& error) {
  if (error) std::rethrow_exception(error);
  trial_.finish();
}

}  // namespace pxc::player
