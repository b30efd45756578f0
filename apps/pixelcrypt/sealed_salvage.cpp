#include "apps/pixelcrypt/sealed_salvage.h"

#include "media/payload.h"

namespace pxc::app {

SealedSalvage::SealedSalvage(media::SealedReader& reader, pxc_engine* engine, player::UserKeys keys,
                             media::DamageHandler onDamage)
    : reader_(reader), onDamage_(std::move(onDamage)) {
  const api::OnEngine<Key> baseKey = std::move(keys).open(engine, reader);
  while (tracks_.size() < reader.tracks().size())
    tracks_.push_back({api::receiverWith(baseKey, reader.preamble())});
  contents_ = reader.readContents([this](const media::TrackPacket& packet) -> std::optional<Bytes> {
    Bytes payload;
    const uint64_t expected = tracks_.back().nextCounter;
    if (const auto info = read(packet, payload); info && info->counter == expected) {
      ++tracks_.back().nextCounter;
      return payload;
    }
    onDamage_(
        {media::Damage::Kind::Corrupt, "an attachment is damaged, and is left out with those after it"});
    return std::nullopt;
  });
  // Nothing is written of a rendition or of the description, but their damage is reported too.
  for (uint32_t track = 0; track < tracks_.size(); ++track)
    tracks_[track].isWritten = track < contents_.tracks.size() && contents_.tracks[track].sourceIndex;
}

bool SealedSalvage::survives(pxc_status status) {
  return status == PXC_ERROR_AUTHENTICATION || status == PXC_ERROR_MISSING || status == PXC_ERROR_REPEATED ||
         status == PXC_ERROR_TRUNCATED;
}

std::string SealedSalvage::nameOf(uint32_t track) const {
  const frames::TrackKind kind = reader_.tracks()[track].kind;
  return fmt::format("track {} ({})", track,
                     kind == frames::TrackKind::Picture ? "video" : frames::nameOf(kind));
}

int64_t SealedSalvage::microsecondsOf(uint32_t track, int64_t time) const {
  return reader_.tracks()[track].timeBase.microseconds(time);
}

// Returns nothing unless the message is authentic, and its track can go on from it.
std::optional<pxc_frame_info> SealedSalvage::read(const media::TrackPacket& packet, Bytes& payload) {
  const ByteView bytes = packet.bytes();
  if (bytes.empty() || bytes.size() > frames::kMaxMessageSize) return std::nullopt;
  pxc_receiver* receiver = tracks_[packet.track].receiver.get();
  payload.resize(bytes.size());
  auto info = sized<pxc_frame_info>();
  const auto attempt = [&] {
    return pxc_receiver_read(receiver, packet.track, bytes.data(), bytes.size(), hostMemory(payload), &info);
  };
  pxc_status status = attempt();
  // A receiver reports a message as early only after its tag has verified, so the header can be trusted.
  if (status == PXC_ERROR_MISSING && frames::Message::parse(bytes).header.key) {
    checkStatus(pxc_receiver_seek(receiver, INT64_MAX));
    status = attempt();
  }
  if (survives(status)) return std::nullopt;
  checkStatus(status);
  payload.resize(info.payload_size);
  return info;
}

std::optional<SealedSalvage::Message> SealedSalvage::open(const media::TrackPacket& packet) {
  Track& track = tracks_[packet.track];
  Bytes payload;
  const std::optional<pxc_frame_info> opened = read(packet, payload);
  if (!opened) return std::nullopt;
  const pxc_frame_info& info = *opened;
  const uint64_t lost = info.counter - std::exchange(track.nextCounter, info.counter + 1);
  const bool resumes = lost > 0;
  if (resumes && packet.track == contents_.tracks.size()) {
    onDamage_({media::Damage::Kind::Corrupt,
               "a part of the source's container is lost, so it cannot come back byte for byte"});
  } else if (resumes) {
    track.awaitsKeyFrame = contents_.tracks[packet.track].type() == AVMEDIA_TYPE_VIDEO;
    onDamage_({.kind = media::Damage::Kind::Corrupt,
               .cause = fmt::format("{} lost {} packet{}", nameOf(packet.track), lost, lost == 1 ? "" : "s"),
               .microseconds = {{microsecondsOf(packet.track, track.latest.value_or(0)),
                                 microsecondsOf(packet.track, info.time)}}});
  }
  track.hasEnded = info.last != 0;
  Message message{packet.track, frames::Message::parse(packet.bytes()).header};
  for (media::Packet& each :
       track.isWritten ? media::packetsIn(message.header, payload) : std::vector<media::Packet>{}) {
    if (track.awaitsKeyFrame && media::isKeyFrame(*each)) {
      track.awaitsKeyFrame = false;
      track.resumedAt = each->pts;
    }
    if (!track.awaitsKeyFrame && each->pts >= track.resumedAt) message.packets.push_back(std::move(each));
  }
  if (track.latest && info.time > *track.latest && !resumes) {
    const int64_t step = av_sat_sub64(info.time, *track.latest);
    track.interval = track.interval > 0 ? std::min(track.interval, step) : step;
  }
  track.latest = std::max(info.time, track.latest.value_or(info.time));
  return track.isWritten ? std::optional(std::move(message)) : std::nullopt;
}

std::optional<SealedSalvage::Message> SealedSalvage::endNextTrack() {
  const auto lacksEnd = [this](uint32_t index) { return nameOf(index) + " ends without its last message"; };
  const auto track =
      std::ranges::find_if(tracks_, [](const Track& each) { return each.isWritten && !each.hasEnded; });
  if (track == tracks_.end()) {
    for (uint32_t index = 0; index < tracks_.size(); ++index) {
      if (!std::exchange(tracks_[index].hasEnded, true))
        onDamage_({media::Damage::Kind::CutOff, lacksEnd(index)});
    }
    return std::nullopt;
  }
  track->hasEnded = true;
  const auto index = static_cast<uint32_t>(track - tracks_.begin());
  const int64_t end = av_sat_add64(track->latest.value_or(0), track->interval);
  onDamage_({.kind = media::Damage::Kind::CutOff,
             .cause = lacksEnd(index),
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
