#include "player/timing/untimed_pacer.h"

namespace pxc::player {

bool UntimedPacer::showNext() {
  // A subtitle may have arrived together with this picture.
  if (screen.subtitles() != nullptr) tracks.feed();
  const std::optional<Frame> frame = pictures.advance(target_);
  noteEnd(pictures.time());
  if (!frame) return false;
  screen.show(*frame);
  position_ = std::max(target_, frame->time);
  return true;
}

void UntimedPacer::update() {
  audio.skipQueued();
  while (pictures.holdsPictures() || !input.hasEnded()) {
    tracks.feed();
    noteEnd(tracks.end());
    if (audio.isFull()) return;
    const size_t waiting = input.packets().state().count;
    if (!pictures.canAdvance(target_)) {
      input.packets().waitForMoreThan(std::min(waiting, input.packets().state().count));
    } else if (showNext()) {
      return;
    }
  }
  noteEnd(pictures.time());
  ended_ = true;
}

pxc_player_state UntimedPacer::state() const {
  return {.position = position_, .duration = duration(), .ended = ended_ ? 1 : 0};
}

void UntimedPacer::seek(int64_t time) {
  checkReachable(time, position_);
  target_ = position_ = time;
  audio.stopAt(time);
  ended_ = false;
  if (input.canSeek()) seekInput(time);
}

void UntimedPacer::reread() {
  if (input.canSeek()) seek(position_);
}

}  // namespace pxc::player
