#include "media/sealing/packet_framer.h"

#include "media/payload.h"
#include "media/track_setup.h"

namespace pxc::media {
namespace {

// Audio packets share a message for this many microseconds, since TrueHD has 1,200 of them a second.
constexpr int64_t kMaxGroupTime = 100000;
constexpr uint64_t kMaxGroupSize = 64 * kKiB;
// Audio that an edit list hides is kept if it ends this close to the start, because decoding a packet depends
// on the one before.
constexpr int64_t kAudioLeadIn = 20000;

}  // namespace

PacketFramer::PacketFramer(TrackInfo info, int64_t origin, DamageHandler onDamage)
    : Framer(std::move(info), origin), onDamage_(std::move(onDamage)) {
  if (onDamage_ && info_.type() == AVMEDIA_TYPE_AUDIO)
    bestEffort([this] { decoder_ = openDecoder(*info_.parameters, info_.timeBase); });
}

frames::Track PacketFramer::describe() const { return clearTrackOf(info_, false); }

// Failures count only once a packet has decoded: a recording may start in mid-packet, and the decoder may
// lack the codec's profile.
bool PacketFramer::isIntact(const AVPacket& packet) {
  if (!decoder_ || packet.size == 0) return true;
  int result = avcodec_send_packet(decoder_.get(), &packet);
  while (result >= 0) {
    result = avcodec_receive_frame(decoder_.get(), decoded_.get());
    hasDecoded_ = hasDecoded_ || result >= 0;
  }
  return !hasDecoded_ || result == AVERROR(EAGAIN) || result == AVERROR_PATCHWELCOME;
}

void PacketFramer::add(Packet packet) {
  if (std::exchange(latestHasFailed_, false))
    onDamage_(damageHere(Damage::Kind::Corrupt, "an audio packet does not decode"));
  isSparse() ? timeline_.shift(*packet) : timeline_.place(*packet);
  const bool isAudio = info_.type() == AVMEDIA_TYPE_AUDIO;
  if (isAudio && dropsHiddenAudio_ && isHidden(*packet) &&
      toMicroseconds(timeline_.end(), info_.timeBase) < -kAudioLeadIn)
    return;
  latestHasFailed_ = !isIntact(*packet);
  if (latestHasFailed_) return;

  if (!group_.empty() &&
      toMicroseconds(av_sat_sub64(packet->dts, group_.front()->dts), info_.timeBase) >= kMaxGroupTime)
    flush();
  ++packetCount_;
  groupSize_ += packet->size;
  group_.push_back(std::move(packet));
  if (!isAudio || groupSize_ >= kMaxGroupSize || group_.size() == kMaxPacketsInMessage) flush();
}

// A message has its last packet's time, so a seek that passes it skips nothing later.
void PacketFramer::flush() {
  if (group_.empty()) return;
  Sample sample{{.time = group_.back()->dts}};
  sample.payload.reserve(std::exchange(groupSize_, 0) + kKiB);
  const AVPacket* previous = nullptr;
  for (const Packet& packet : group_) {
    appendRecordStart(sample.payload, *packet, sample.header.time, &packet == &group_.back(),
                      std::exchange(previous, packet.get()));
    append(sample.payload, bytesOf(*packet));
  }
  group_.clear();
  emit(std::move(sample));
}

void PacketFramer::drain() {
  flush();
  if (latestHasFailed_) onDamage_(damageHere(Damage::Kind::CutOff, "its last audio packet is incomplete"));
}

}  // namespace pxc::media
