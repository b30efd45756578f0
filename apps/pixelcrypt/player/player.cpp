#include "apps/pixelcrypt/player/player.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "apps/pixelcrypt/player/navigation.h"

namespace pxc::app {
namespace {

constexpr int64_t kRedrawWait = kMicrosecondsPerSecond / 100;
constexpr int64_t kMaxPictureAge = kMicrosecondsPerSecond / 4;
constexpr double kBarSteps = 1000;
constexpr uint16_t kAudioBufferFrames = 1024;

void fillAudio(pxc_player* player, float gain, std::span<float> output) {
  const bool isRead =
      pxc_player_read_audio(player, output.data(), output.size() / AudioOutput::kChannels, nullptr) == PXC_OK;
  for (float& sample : output) sample = isRead ? sample * gain : 0;
}

double placeOnBar(int64_t time, int64_t duration) {
  if (duration <= 0) return 0;
  return std::round(kBarSteps * static_cast<double>(time) / static_cast<double>(duration)) / kBarSteps;
}

}  // namespace

Player::Player(const Video& video, Window& window, Presenter& presenter)
    : video_(video),
      window_(window),
      presenter_(presenter),
      name_(std::filesystem::path(video.info().name).filename()),
      isLive_(video.info().is_live != 0),
      chapters_(video.chapters()) {
  openAudio();
}

void Player::openAudio() {
  if (audioOutput_ || std::ranges::none_of(video_.tracks(PXC_TRACK_AUDIO), &pxc_player_track::is_selected))
    return;
  try {
    audioOutput_.emplace(kAudioBufferFrames,
                         [this](std::span<float> output) { fillAudio(video_.handle(), gain_, output); });
  } catch (const Error& error) {
    warn(fmt::format("playing without audio: {}", error.what()));
    checkPlayer(pxc_player_select_track(video_.handle(), PXC_TRACK_AUDIO, PXC_TRACK_NONE));
    announcement_ = "There is no audio device";
  }
}

void Player::run(const std::function<bool(const pxc_player_state&)>& onUpdate) {
  while (!done_) {
    const pxc_player_state state = video_.update();
    const bool wantsMore = onUpdate(state);
    draw(state);
    if (!wantsMore || state.ended != 0) return;
    for (const Request& request : window_.wait(drawn_ ? state.wait : std::min(state.wait, kRedrawWait)))
      handle(request);
  }
}

void Player::handle(const Request& request) {
  pxc_player* player = video_.handle();
  const pxc_player_state state = video_.state();
  switch (request.kind) {
    case Request::Kind::Quit:
      done_ = true;
      break;
    case Request::Kind::TogglePause:
      checkPlayer(pxc_player_pause(player, state.paused != 0 ? 0 : 1));
      break;
    case Request::Kind::SeekBySeconds:
      checkSeek(
          pxc_player_seek(player, state.position + std::llround(request.amount * kMicrosecondsPerSecond)));
      break;
    case Request::Kind::SeekToFraction:
      checkSeek(pxc_player_seek(player, std::llround(request.amount * static_cast<double>(state.duration))));
      break;
    case Request::Kind::Step:
      checkSeek(pxc_player_step(player, request.amount > 0 ? 1 : -1));
      break;
    case Request::Kind::SkipChapter:
      announce(skipChapter(video_, request.amount > 0));
      break;
    case Request::Kind::CycleAudio:
      announce(cycleTrack(video_, PXC_TRACK_AUDIO));
      openAudio();
      break;
    case Request::Kind::CycleSubtitles:
      announce(cycleTrack(video_, PXC_TRACK_SUBTITLE));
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

void Player::setVolume(double percent, bool muted) {
  volume_ = std::clamp(percent, 0.0, 100.0);
  muted_ = muted;
  showVolumeUntil_ = Clock::now() + std::chrono::seconds(1);
  // Loudness is heard as about the cube root of the amplitude.
  gain_ = muted_ ? 0 : static_cast<float>(std::pow(volume_ / 100, 3));
}

void Player::announce(std::string text) {
  announcement_ = std::move(text);
  announceUntil_ = Clock::now() + std::chrono::seconds(2);
}

Controls Player::controlsFor(const pxc_player_state& state, const std::string& time) const {
  Controls controls;
  if (!window_.isFullscreen() || window_.isInUse() || state.paused != 0) {
    // The bar moves with the pictures, so that it causes no extra redraws while they come.
    const int64_t age = state.position - state.picture_time;
    const bool byPicture = state.width > 0 && state.paused == 0 && age >= 0 && age < kMaxPictureAge;
    controls.position = placeOnBar(byPicture ? state.picture_time : state.position, state.duration);
    for (const pxc_player_chapter& chapter : chapters_) {
      const double place = placeOnBar(chapter.start, state.duration);
      if (place > 0 && place < 1 && (controls.marks.empty() || controls.marks.back() != place))
        controls.marks.push_back(place);
    }
  }
  if (Clock::now() < showVolumeUntil_) controls.volume = muted_ ? 0 : volume_ / 100;
  if (window_.isInUse()) controls.caption = time;
  if (Clock::now() < announceUntil_) controls.caption = time + "\n" + announcement_;
  return controls;
}

void Player::draw(const pxc_player_state& state) {
  const std::string time = clockTime(state.position) + " / " + (isLive_ ? "live" : clockTime(state.duration));
  const char* activity = state.paused != 0 ? " - paused" : state.buffering != 0 ? " - buffering" : "";
  const std::string volume = muted_          ? " - muted"
                             : volume_ < 100 ? fmt::format(" - volume {:.0f}%", volume_)
                                             : "";
  window_.setTitle(fmt::format("{} - {}{}{} - pixelcrypt", name_, time, activity, volume));

  const Controls controls = controlsFor(state, time);
  if (state.redraw != 0) drawn_.reset();
  if (drawn_ == controls) return presenter_.checkWindow();
  if (presenter_.draw(video_, controls)) drawn_ = controls;
}

}  // namespace pxc::app
