#include "player/audio/audio_feed.h"

#include "player/clock.h"
#include "player/video/picture_feed.h"

namespace pxc::player {

bool AudioFeed::takeOne(uint32_t track) {
  const bool isPlayed = track == track_;
  if (isPlayed && !sink_->wantsMore()) return false;
  const std::optional<media::TrackPacket> packet = input_.packets().take(track);
  if (!packet) return false;
  const Opened opened = isPlayed ? input_.read(*packet, packets_) : input_.check(*packet);
  for (const media::Packet& each : std::exchange(packets_, {})) sink_->add(*each);
  const frames::TrackKind kind = input_.tracks()[track].kind;
  if (kind == frames::TrackKind::Audio || kind == frames::TrackKind::Video)
    end_ = std::max(end_, input_.tracks()[track].timeBase.microseconds(opened.end));
  return true;
}

bool AudioFeed::feed(int64_t allowance) {
  // The picture feed may seek by itself, which makes the queued audio stale.
  if (std::exchange(seekCount_, input_.seekCount()) != input_.seekCount() && sink_ != nullptr)
    sink_->forgetQueued();
  const int64_t deadline = steadyMicroseconds() + allowance;
  while (steadyMicroseconds() <= deadline) {
    bool tookAny = false;
    for (uint32_t track = kPictureTrack + 1; track < input_.tracks().size(); ++track)
      tookAny = takeOne(track) || tookAny;
    if (!tookAny) return true;
  }
  return false;
}

}  // namespace pxc::player
