#include "player/timing/pacer.h"

#include "player/timing/clock.h"

namespace pxc::player {
namespace {

// A subtitle is stored at its start, so the one that is on screen at a seek's target lies before that target.
constexpr int64_t kSubtitlePreRoll = 5 * kSecond;

}  // namespace

void Pacer::checkReachable(int64_t time, int64_t position) const {
  if (!input.canSeek() && time < position) fail(PXC_ERROR_UNSUPPORTED, "the source cannot seek back");
}

void Pacer::seekInput(int64_t time) {
  pictures.seek(screen.subtitles() != nullptr ? std::max<int64_t>(time - kSubtitlePreRoll, 0) : time);
}

}  // namespace pxc::player
