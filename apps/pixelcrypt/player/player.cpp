#include "apps/pixelcrypt/player/player.h"

#include <algorithm>
#include <cmath>

#include "apps/common/terminal.h"

namespace pxc::app {
namespace {

constexpr int64_t kSecond = 1000000;
// If video falls this far behind, dropping pictures has failed, so the audio waits for it.
constexpr int64_t kMaxBehind = kSecond / 4;
constexpr int64_t kMaxWait = kSecond / 100;
constexpr int64_t kMaxPausedWait = kSecond / 10;
// After an underrun, this many packets are buffered so that playback does not stutter.
constexpr size_t kBufferedPackets = 48;
constexpr double kBarSteps = 1000;

}  // namespace

Player::Player(const Playback& playback, Window& window, Presenter& presenter, std::string name,
               std::function<bool(const Frame&)> onShown)
    : input_(*playback.input),
      window_(window),
      presenter_(presenter),
      name_(std::move(name)),
      onShown_(std::move(onShown)),
      pictures_(*playback.pictures),
      audio_(input_) {
  const std::vector<frames::Track>& tracks = input_.tracks();
  const auto audio = std::find_if(tracks.begin(), tracks.end(),
                                  [](const auto& track) { return track.kind == frames::TrackKind::Audio; });
  if (audio == tracks.end()) return;
  try {
    audioOutput_ = std::make_unique<AudioOutput>(input_.contents().tracks[audio - tracks.begin()]);
    audio_.play(static_cast<uint32_t>(audio - tracks.begin()), *audioOutput_);
  } catch (const Error& error) {
    warn(fmt::format("playing without audio: {}", error.what()));
  }
}

void Player::run(int64_t start, bool paused) {
  paused_ = paused;
  holdClockAt(start);
  if (start > 0) seek(start);
  while (!done_) {
    feedAudio();
    feedPictures();
    showIfDue();
    driveClock();
    draw();
    if (hasPlayedToEnd()) return;
    for (const Request& request : window_.wait(timeToWait())) handle(request);
  }
}

bool Player::hasPlayedToEnd() {
  if (pictures_.holdsPictures() || !input_.hasEnded() || next_ || isPaused() || clock_.now() < end_)
    return false;
  // The video is shorter than its declared duration, or declared none.
  if (sought_ && *sought_ >= end_) {
    heldAtEnd_ = true;
    holdClockAt(end_);
  }
  return !heldAtEnd_;
}

void Player::handle(const Request& request) {
  switch (request.kind) {
    case Request::Kind::Quit:
      done_ = true;
      break;
    case Request::Kind::TogglePause:
      paused_ = !isPaused();
      heldAtEnd_ = false;
      sought_.reset();
      stepsWanted_ = 0;
      break;
    case Request::Kind::SeekBySeconds:
      seek(clock_.now() + std::llround(request.amount * kSecond));
      break;
    case Request::Kind::SeekToFraction:
      seek(std::llround(request.amount * static_cast<double>(input_.duration())));
      break;
    case Request::Kind::Step:
      step(request.amount > 0);
      break;
    case Request::Kind::ChangeVolume:
      setVolume(volume_ + request.amount, false);
      break;
    case Request::Kind::ToggleMute:
      setVolume(volume_, !muted_);
      break;
    case Request::Kind::Redraw:
      drawn_.reset();
      break;
  }
}

void Player::seek(int64_t time) {
  const int64_t latest = input_.duration() > 0 ? std::max(input_.duration(), end_) : INT64_MAX;
  const bool isPastEnd = input_.duration() > 0 && time >= input_.duration();
  time = std::clamp<int64_t>(time, 0, latest);
  // An input that cannot seek can still skip forward by reading.
  if (!input_.canSeek() && time < clock_.now()) return;
  sought_ = time;
  heldAtEnd_ = isPastEnd;
  holdClockAt(time);
  catchingUp_ = true;
  stepsWanted_ = 0;
  if (!input_.canSeek()) return;
  pictures_.seek(time);
  next_.reset();
}

void Player::step(bool forward) {
  paused_ = true;
  if (forward) {
    ++stepsWanted_;
  } else if (shown_) {
    seek(shown_->previousTime);
  }
}

void Player::setVolume(double percent, bool muted) {
  volume_ = std::clamp(percent, 0.0, 100.0);
  muted_ = muted;
  showVolumeUntil_ = steadyMicroseconds() + kSecond;
  // Loudness is heard as about the cube root of the amplitude.
  if (audioOutput_) audioOutput_->setGain(muted_ ? 0 : static_cast<float>(std::pow(volume_ / 100, 3)));
}

// After a seek there may be minutes of audio to skip, and the window must stay responsive.
void Player::feedAudio() {
  audioIsBehind_ = !audio_.feed(kMaxWait);
  end_ = std::max(end_, audio_.end());
}

void Player::feedPictures() {
  if (next_ || !pictures_.canAdvance(clock_.now())) return;
  const int64_t now = clock_.now();
  next_ = pictures_.advance(now);
  end_ = std::max(end_, pictures_.time());
  if (next_ || pictures_.hasEnded() || !clock_.isRunning()) return;
  ++dropped_;
  if (now - pictures_.time() > kMaxBehind) catchingUp_ = true;
}

void Player::goOnWithoutPicture() {
  // Catching up is impossible if the next picture lies behind more audio than can be queued.
  const bool blocked = input_.packets().state().full && audioOutput_ && !audioOutput_->wantsMore() &&
                       !pictures_.canAdvance(clock_.now());
  if (blocked && stepsWanted_ > 0) holdClockAt(clock_.now() + kMaxBehind);
  if (blocked && shown_ && shown_->time > clock_.now() + kMaxBehind) {
    // A seek went back to before the first picture.
    presenter_.forget();
    shown_.reset();
    drawn_.reset();
  }
  if (pictures_.hasEnded()) stepsWanted_ = 0;
  if (pictures_.hasEnded() || blocked) catchingUp_ = false;
}

void Player::showIfDue() {
  if (!next_) return goOnWithoutPicture();
  if (stepsWanted_ > 0 && !catchingUp_) {
    --stepsWanted_;
    holdClockAt(next_->time);
  }
  const bool isFirst = next_->previousTime == next_->time;
  const bool due = next_->time <= clock_.now() || (catchingUp_ && isFirst);
  catchingUp_ = false;
  if (!due) return;
  presenter_.take(next_->picture, next_->shownSize);
  drawn_.reset();
  shown_ = std::exchange(next_, std::nullopt);
  if (!onShown_(*shown_)) done_ = true;
}

void Player::holdClockAt(int64_t time) {
  clock_.stopAt(time);
  if (audioOutput_) audioOutput_->stopAt(time);
}

void Player::driveClock() {
  const ReadAhead::State input = input_.packets().state();
  buffering_ =
      input.expectsMore() && (buffering_ ? input.count < kBufferedPackets : !next_ && input.count < 2);
  const bool shouldRun = !isPaused() && !catchingUp_ && !buffering_;
  if (clock_.isRunning() && !shouldRun) holdClockAt(clock_.now());
  if (!clock_.isRunning() && shouldRun) {
    clock_.start();
    if (audioOutput_) audioOutput_->start();
  }
  if (const std::optional<int64_t> heard = audioOutput_ ? audioOutput_->heard() : std::nullopt)
    clock_.follow(*heard);
}

void Player::draw() {
  const int64_t duration = std::max(input_.duration(), end_);
  const char* state = isPaused() ? " - paused" : buffering_ ? " - buffering" : "";
  const std::string volume = muted_          ? " - muted"
                             : volume_ < 100 ? fmt::format(" - volume {:.0f}%", volume_)
                                             : "";
  window_.setTitle(fmt::format("{} - {} / {}{}{} - pixelcrypt", name_, clockTime(clock_.now()),
                               clockTime(duration), state, volume));

  // The bar moves with the pictures, so that it causes no extra redraws while they come.
  Gauges gauges;
  if (!window_.isFullscreen() || window_.isInUse() || isPaused()) {
    const bool byPicture = shown_ && clock_.isRunning() && clock_.now() - shown_->time < kMaxBehind;
    const auto time = static_cast<double>(byPicture ? shown_->time : clock_.now());
    gauges.position =
        duration > 0 ? std::round(kBarSteps * time / static_cast<double>(duration)) / kBarSteps : 0;
  }
  if (steadyMicroseconds() < showVolumeUntil_) gauges.volume = muted_ ? 0 : volume_ / 100;
  if (drawn_ == gauges) return presenter_.checkWindow();
  if (presenter_.draw(gauges)) drawn_ = gauges;
}

int64_t Player::timeToWait() {
  if (done_ || audioIsBehind_ || (next_ ? stepsWanted_ > 0 : pictures_.canAdvance(clock_.now()))) return 0;
  if (isPaused() && !catchingUp_ && stepsWanted_ == 0 && drawn_) return kMaxPausedWait;
  return next_ && clock_.isRunning() ? std::min(kMaxWait, next_->time - clock_.now()) : kMaxWait;
}

}  // namespace pxc::app
