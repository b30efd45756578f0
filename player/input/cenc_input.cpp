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
    found = std::ranges::count(nalUnitsIn(plaintext, h264::parseConfig(*packet.config).lengthSize),
                               h264::kNalIdrSlice, h264::nalTypeOf) > 0;
  });
  return found;
}

}  // namespace

CencInput::CencInput(media::CencReader& reader, pxc_engine* engine, KeyFile keys)
    : ProtectedInput(reader),
      details_(reader.details()),
      keys_(engine, std::move(keys)),
      trials_(details_.begin(), details_.end()) {
  contents_ = reader.contents();
  for (uint32_t track = 0; track < details_.size(); ++track) {
    if (!details_[track].isPicture() && reader.isBestOfItsKind(track)) checkedAudio_ = track;
  }
}

Opened CencInput::check(const media::TrackPacket& packet) {
  std::vector<media::Packet> packets;
  return packet.track == checkedAudio_ && trials_[packet.track].wants(packet) ? read(packet, packets)
                                                                              : timesOf(packet);
}

Opened CencInput::read(const media::TrackPacket& packet, std::vector<media::Packet>& packets) {
  if (details_[packet.track].isPicture()) fail(PXC_ERROR_INTERNAL, "a video packet was read as audio");
  checkedAudio_ = packet.track;
  const Bytes plaintext = keys_.decryptToHost({&packet, 1});
  trials_[packet.track].add(packet, plaintext);
  packets.clear();
  packets.push_back(media::withBytes(*packet.packet, plaintext));
  return timesOf(packet);
}

OpenedSample CencInput::openSample(const media::TrackPacket& packet) {
  const frames::TimeBase timeBase = tracks()[packet.track].timeBase;
  const Opened times = timesOf(packet);
  const NalCodec& codec = *details_[packet.track].nalCodec();
  ProtectedSample sample{{},
                         timeBase.microseconds(times.time),
                         (packet.packet->flags & AV_PKT_FLAG_DISCARD) != 0,
                         details_[packet.track].appearance,
                         packet.protection ? toHex(packet.protection->keyId) : ""};
  sample.takeCencSample(codec, packet.bytes(), codec.parseConfig(*packet.config).lengthSize,
                        keys_.runsOf(packet));
  const int64_t end = sample.hidden ? 0 : timeBase.microseconds(times.end);
  return {std::move(sample), packet.config, end};
}

ClearPicture CencInput::readPicture(const media::TrackPacket& packet) {
  const media::CencTrack& track = details_[packet.track];
  const Bytes plaintext = keys_.decryptToHost({&packet, 1});
  media::KeyTrial& trial = trials_[packet.track];
  if (trial.wants(packet) && (!track.isH264() || hasIdrSlice(packet, plaintext))) {
    trial.add(packet, plaintext);
    // The key is judged at once, since waiting for a second trial would show noise until the next key frame.
    trial.finish();
  }
  const frames::TimeBase timeBase = tracks()[packet.track].timeBase;
  media::Packet clear = media::packetOf(plaintext);
  clear->flags = packet.packet->flags;
  clear->pts = timeBase.microseconds(packet.packet->pts);
  clear->dts = timeBase.microseconds(packet.packet->dts);
  const int64_t end =
      (clear->flags & AV_PKT_FLAG_DISCARD) != 0 ? 0 : timeBase.microseconds(timesOf(packet).end);
  return {std::move(clear), track.nalCodec() != nullptr ? packet.config : nullptr, track.appearance, end,
          packet.protection ? toHex(packet.protection->keyId) : ""};
}

void CencInput::checkEnd(const std::exception_ptr& error) {
  if (error) std::rethrow_exception(error);
  for (const media::KeyTrial& trial : trials_) trial.finish();
}

}  // namespace pxc::player
