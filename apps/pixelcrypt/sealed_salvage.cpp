#include "apps/pixelcrypt/sealed_salvage.h"

namespace pxc::app {

SealedSalvage::SealedSalvage(media::SealedReader& reader, pxc_engine* engine, KeyFile keys,
                             media::DamageHandler onDamage)
    : reader_(reader), onDamage_(std::move(onDamage)) {
  const KeyFile wiped = std::move(keys);
  while (tracks_.size() < reader.tracks().size())
    tracks_.push_back(
        {player::receiverFor(engine, wiped, reader.preamble().keyName, reader.preambleBytes())});
}

bool SealedSalvage::survives(pxc_status status) {
  return status == PXC_ERROR_AUTHENTICATION || status == PXC_ERROR_MISSING || status == PXC_ERROR_REPEATED ||
         status == PXC_ERROR_TRUNCATED;
}

std::string SealedSalvage::nameOf(uint32_t track) const {
  return fmt::format("track {} ({})", track,
                     reader_.tracks()[track].kind == frames::TrackKind::Audio ? "audio" : "video");
}

int64_t SealedSalvage::microsecondsOf(uint32_t track, int64_t time) const {
  return reader_.tracks()[track].timeBase.microseconds(time);
}

std::optional<SealedSalvage::Message> SealedSalvage::open(const media::TrackPacket& packet) {
  const ByteView bytes = packet.bytes();
  if (packet.track >= tracks_.size() || bytes.empty() || bytes.size() > frames::kMaxMessageSize)
    return std::nullopt;
  Track& track = tracks_[packet.track];
  Bytes payload(bytes.size());
  auto info = sized<pxc_frame_info>();
  const auto read = [&] {
    return pxc_receiver_read(track.receiver.get(), packet.track, bytes.data(), bytes.size(),
                             hostMemory(payload), &info);
  };
  pxc_status status = read();
  // A receiver reports a message as early only after its tag has verified, so the header can be trusted.
  const bool resumes = status == PXC_ERROR_MISSING && frames::Message::parse(bytes).header.key;
  if (resumes) {
    checkStatus(pxc_receiver_seek(track.receiver.get(), INT64_MAX));
    status = read();
  }
  if (survives(status)) return std::nullopt;
  checkStatus(status);
  payload.resize(info.payload_size);

  const uint64_t lost = info.counter - std::exchange(track.nextCounter, info.counter + 1);
  if (resumes) {
    track.resumedAt = info.time;
    onDamage_({.kind = media::Damage::Kind::Corrupt,
               .cause = fmt::format("{} lost {} packet{}", nameOf(packet.track), lost, lost == 1 ? "" : "s"),
               .microseconds = {{microsecondsOf(packet.track, track.latest.value_or(0)),
                                 microsecondsOf(packet.track, info.time)}}});
  }
  track.hasEnded = info.last != 0;
  if (info.time < track.resumedAt && !track.hasEnded) return std::nullopt;
  if (track.latest && info.time > *track.latest && !resumes) {
    const int64_t step = av_sat_sub64(info.time, *track.latest);
    track.interval = track.interval > 0 ? std::min(track.interval, step) : step;
  }
  track.latest = std::max(info.time, track.latest.value_or(info.time));
  return Message{packet.track, frames::Message::parse(bytes).header, std::move(payload)};
}

std::optional<SealedSalvage::Message> SealedSalvage::endNextTrack() {
  const auto track = std::ranges::find(tracks_, false, &Track::hasEnded);
  if (track == tracks_.end()) return std::nullopt;
  track->hasEnded = true;
  const auto index = static_cast<uint32_t>(track - tracks_.begin());
  const int64_t end = av_sat_add64(track->latest.value_or(0), track->interval);
  onDamage_({.kind = media::Damage::Kind::CutOff,
             .cause = fmt::format("{} ends without its last message", nameOf(index)),
             .microseconds = {{microsecondsOf(index, end), microsecondsOf(index, end)}}});
  return Message{index, {.last = true, .time = end}};
}

std::optional<SealedSalvage::Message> SealedSalvage::next() {
  while (!isAtEnd_) {
    const std::optional<media::TrackPacket> packet = reader_.next();
    isAtEnd_ = !packet;
    if (std::optional<Message> message = packet ? open(*packet) : std::nullopt) return message;
  }
  return endNextTrack();
}

}  // namespace pxc::app
