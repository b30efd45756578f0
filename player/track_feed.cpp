#include "player/track_feed.h"

#include "player/timing/clock.h"
#include "player/video/picture_feed.h"

namespace pxc::player {

bool TrackFeed::takeOne(uint32_t track) {
  PacketSink* sink = sinks_[track];
  if (sink != nullptr && !sink->wantsMore()) return false;
  const std::optional<media::TrackPacket> packet = input_.packets().take(track);
  if (!packet) return false;
  std::vector<media::Packet> clear;
  const Opened opened = sink != nullptr ? input_.read(*packet, clear) : input_.check(*packet);
  if (sink != nullptr) {
    for (const media::Packet& each : clear) sink->add(*each);
  }
  const frames::Track& described = input_.tracks()[track];
  if (described.kind == frames::TrackKind::Audio || described.kind == frames::TrackKind::Video)
    end_ = std::max(end_, described.timeBase.microseconds(opened.end));
  return true;
}

bool TrackFeed::feed(int64_t allowance) {
  // The picture feed may seek by itself, which makes all that is queued stale.
  if (std::exchange(seekCount_, input_.seekCount()) != input_.seekCount()) {
    for (PacketSink* sink : sinks_) {
      if (sink != nullptr) sink->forgetQueued();
    }
  }
  const int64_t deadline = steadyMicroseconds() + allowance;
  while (steadyMicroseconds() <= deadline) {
    bool tookAny = false;
    for (uint32_t track = kPictureTrack + 1; track < sinks_.size(); ++track)
      tookAny = takeOne(track) || tookAny;
    if (!tookAny) return true;
  }
  return false;
}

}  // namespace pxc::player
