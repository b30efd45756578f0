#include "player/timing/timed_pacer.h"

#include <algorithm>

namespace pxc::player {
namespace {

// If video falls this far behind, dropping pictures has failed, so the audio waits for it.
constexpr int64_t kMaxBehind = kSecond / 4;
constexpr int64_t kMaxWait = kSecond / 100;
constexpr int64_t kMaxPausedWait = kSecond / 10;
// After an underrun, this many packets are buffered so that playback does not stutter.
constexpr size_t kBufferedPackets = 48;

}  // namespace

void TimedPacer::update() {
  keepUp();
  feedTracks();
  feedPictures();
  const bool hasShown = showIfDue();
  driveClock();
  // A new picture is drawn first. What follows may decode the next one, or find that the file is cut off.
  wait_ = 0;
  if (hasShown) return;
  ended_ = ended_ || hasPlayedToEnd();
  wait_ = ended_ ? kMaxPausedWait : std::max<int64_t>(timeToWait(), 0);
}

pxc_player_state TimedPacer::state() const {
  return {.position = ended_ ? end() : std::max<int64_t>(clock_.now(), 0),
          .duration = duration(),
          .wait = wait_,
          .paused = isPaused() ? 1 : 0,
          .buffering = buffering_ ? 1 : 0,
          .ended = ended_ ? 1 : 0,
          .dropped = dropped_};
}

bool TimedPacer::hasPlayedToEnd() {
  if (pictures.holdsPictures() || !input.hasEnded() || next_ || isPaused() || clock_.now() < end())
    return false;
  // The video is shorter than its declared duration, or declared none.
  if (sought_ && *sought_ >= end()) {
    heldAtEnd_ = true;
    holdClockAt(end());
  }
  return !heldAtEnd_;
}

void TimedPacer::pause(bool paused) {
  paused_ = paused;
  isFollowingLive_ = isFollowingLive_ && !paused;
  heldAtEnd_ = false;
  sought_.reset();
  stepsWanted_ = 0;
  wait_ = 0;
}

// A player that has been paused or sent back stays behind, unless the stream no longer has what comes next.
void TimedPacer::keepUp() {
  const std::optional<media::LiveWindow> live = clock_.isRunning() ? input.liveWindow() : std::nullopt;
  if (!live) return;
  const int64_t now = clock_.now();
  const bool hasExpired = now + live->tolerance < live->start;
  if (hasExpired || (isFollowingLive_ && now + live->tolerance < live->target)) seek(live->target);
}

void TimedPacer::seek(int64_t time) {
  if (const std::optional<media::LiveWindow> live = input.liveWindow()) {
    // The player may be a little ahead of the target, which moves in steps.
    time = std::clamp(time, live->start, std::max(live->target, clock_.now()));
    isFollowingLive_ = time >= live->target || (isFollowingLive_ && time + kMaxBehind >= clock_.now());
  }
  const bool isPastEnd = input.duration() > 0 && time >= input.duration();
  if (isPastEnd) time = std::min(time, duration());
  checkReachable(time, clock_.now());
  sought_ = time;
  heldAtEnd_ = isPastEnd;
  holdClockAt(time);
  catchingUp_ = true;
  ended_ = false;
  stepsWanted_ = 0;
  wait_ = 0;
  if (!input.canSeek()) return;
  seekInput(time);
  next_.reset();
}

void TimedPacer::reread() {
  if (input.canSeek()) return seek(state().position);
  holdClockAt(clock_.now());
}

void TimedPacer::step(bool forward) {
  if (forward) {
    ++stepsWanted_;
  } else if (screen.frame()) {
    seek(std::max<int64_t>(screen.frame()->previousTime, 0));
  }
  paused_ = true;
  isFollowingLive_ = false;
  wait_ = 0;
}

// After a seek there may be minutes of audio to skip, and the window must stay responsive.
void TimedPacer::feedTracks() {
  tracksAreBehind_ = !tracks.feed(kMaxWait);
  noteEnd(tracks.end());
}

void TimedPacer::feedPictures() {
  if (next_ || !pictures.canAdvance(clock_.now())) return;
  const int64_t now = clock_.now();
  next_ = pictures.advance(now);
  noteEnd(pictures.time());
  if (next_ || pictures.hasEnded() || !clock_.isRunning()) return;
  ++dropped_;
  if (now - pictures.time() > kMaxBehind) catchingUp_ = true;
}

void TimedPacer::goOnWithoutPicture() {
  // Catching up is impossible if the next picture lies behind more audio than can be queued.
  const bool blocked = input.packets().state().full && audio.isFull() && !pictures.canAdvance(clock_.now());
  if (blocked && stepsWanted_ > 0) holdClockAt(clock_.now() + kMaxBehind);
  // A seek went back to before the first picture.
  if (blocked && screen.frame() && screen.frame()->time > clock_.now() + kMaxBehind) screen.forgetPicture();
  if (pictures.hasEnded()) stepsWanted_ = 0;
  if (pictures.hasEnded() || blocked) catchingUp_ = false;
}

bool TimedPacer::showIfDue() {
  if (!next_) {
    goOnWithoutPicture();
    return false;
  }
  if (stepsWanted_ > 0 && !catchingUp_) {
    --stepsWanted_;
    holdClockAt(next_->time);
  }
  const bool isFirst = next_->previousTime == next_->time;
  const bool due = next_->time <= clock_.now() || (catchingUp_ && isFirst);
  catchingUp_ = false;
  if (!due) return false;
  screen.show(*std::exchange(next_, std::nullopt));
  // The next picture is decoded ahead of its time, into the same image.
  screen.keepPicture();
  return true;
}

void TimedPacer::holdClockAt(int64_t time) {
  clock_.stopAt(time);
  audio.stopAt(time);
}

void TimedPacer::driveClock() {
  const ReadAhead::State queued = input.packets().state();
  // A live stream comes in whole segments, and waiting for more than one would only put the player behind.
  const size_t enough = input.liveWindow() ? 2 : kBufferedPackets;
  buffering_ = queued.expectsMore() && (buffering_ ? queued.count < enough : !next_ && queued.count < 2);
  const bool shouldRun = !isPaused() && !catchingUp_ && !buffering_;
  if (clock_.isRunning() && !shouldRun) holdClockAt(clock_.now());
  if (!clock_.isRunning() && shouldRun) {
    clock_.start();
    audio.start();
  }
  if (const std::optional<int64_t> heard = audio.heard()) clock_.follow(*heard);
}

int64_t TimedPacer::timeToWait() {
  if (tracksAreBehind_ || (next_ ? stepsWanted_ > 0 : pictures.canAdvance(clock_.now()))) return 0;
  if (isPaused() && !catchingUp_ && stepsWanted_ == 0) return kMaxPausedWait;
  return next_ && clock_.isRunning() ? std::min(kMaxWait, next_->time - clock_.now()) : kMaxWait;
}

}  // namespace pxc::player
