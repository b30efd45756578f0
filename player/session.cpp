#include "player/session.h"

#include "player/released_sizes.h"
#include "player/timing/timed_pacer.h"
#include "player/timing/untimed_pacer.h"
#include "vk/shared_device.h"

namespace pxc::player {
namespace {

// Sums of times and their counts of samples cannot overflow below this, which is 31 years.
constexpr int64_t kMaxTime = kSecond * 1000000000;

bool isUnprotectedAllowed(const pxc_player_options& options) {
  return hasFlag(options.flags | readOptions(options.device).flags, PXC_ALLOW_UNPROTECTED);
}

}  // namespace

void checkOptions(const pxc_player_options& options, int64_t duration) {
  checkFlags(options.flags, PXC_ALLOW_UNPROTECTED | PXC_PLAYER_UNTIMED | PXC_PLAYER_OPENGL);
  if (options.device != nullptr) checkStruct(*options.device);
  if (options.device != nullptr && hasFlag(options.flags, PXC_PLAYER_OPENGL))
    fail(PXC_ERROR_ARGUMENT, "give either a Vulkan device or PXC_PLAYER_OPENGL");
  if (options.start < 0 || options.start >= (duration > 0 ? duration : kMaxTime))
    fail(PXC_ERROR_ARGUMENT, "the start is not within the video");
  const bool isPlayable = options.audio_rate >= 8000 && options.audio_rate <= 384000 &&
                          options.audio_channels >= 1 && options.audio_channels <= 8;
  if (!isPlayable && (options.audio_rate != 0 || options.audio_channels != 0))
    fail(PXC_ERROR_ARGUMENT, "audio has a rate of 8000 to 384000 Hz, and 1 to 8 channels");
  if (options.audio_latency < 0 || options.audio_latency > 10 * kSecond)
    fail(PXC_ERROR_ARGUMENT, "the audio latency is from 0 to 10 seconds");
}

Session::Session(const media::ProtectedFile& file, UserKeys keys, const pxc_player_options& options,
                 api::Reporter report)
    : report_(std::move(report)),
      permission_(isUnprotectedAllowed(options), report_),
      engine_(openEngine(file, options)),
      playback_(file, engine_.get(), device_.get(), std::move(keys),
                {options.start, !hasFlag(options.flags, PXC_PLAYER_UNTIMED),
                 options.audio_track == PXC_TRACK_DEFAULT},
                permission_, report_),
      catalogue_(playback_.input->contents()),
      audio_({static_cast<int>(options.audio_rate), static_cast<int>(options.audio_channels)},
             options.audio_latency),
      screen_(*device_, hasFlag(options.flags, PXC_PLAYER_OPENGL), playback_.size),
      tracks_(*playback_.input) {
  const Pipeline pipeline = {*playback_.input, *playback_.pictures, tracks_, audio_, screen_};
  if (hasFlag(options.flags, PXC_PLAYER_UNTIMED)) {
    pacer_ = std::make_unique<UntimedPacer>(pipeline);
  } else {
    pacer_ = std::make_unique<TimedPacer>(pipeline);
  }
  selectFirstTracks(options);
  if (options.start > 0) pacer_->seek(options.start);
}

EngineHandle Session::openEngine(const media::ProtectedFile& file, const pxc_player_options& options) {
  const vk::Video video = Outline::of(file).video;
  if (hasFlag(options.flags, PXC_PLAYER_OPENGL)) {
    device_ = openDeviceOfCurrentContext();
  } else if (options.device == nullptr && video == vk::Video::Wanted) {
    device_ = vk::leaseVideoDevice();
  }
  const pxc_vulkan_device* given = device_ ? &device_->handles() : options.device;
  EngineHandle engine =
      given != nullptr ? permission_.openEngine(copyStruct(*given)) : permission_.openEngine();
  if (!device_) device_ = std::make_unique<vk::Device>(query(pxc_engine_get_vulkan, engine.get()));
  if (options.window_detour != nullptr) permission_.checkWindow(engine.get(), options.window_detour);
  return engine;
}

void Session::selectFirstTracks(const pxc_player_options& options) {
  // A track that nobody asked for is no reason to refuse the pictures.
  const auto attempt = [this](int32_t number, const char* name, const auto& select) {
    try {
      select();
    } catch (const Error& error) {
      if (number != PXC_TRACK_DEFAULT) throw;
      report_(api::Report::Warning, fmt::format("playing without {}: {}", name, error.what()));
    }
  };
  attempt(options.audio_track, "audio",
          [&] { selectAudio(catalogue_.find(PXC_TRACK_AUDIO, options.audio_track)); });
  attempt(options.subtitle_track, "subtitles",
          [&] { selectSubtitles(catalogue_.find(PXC_TRACK_SUBTITLE, options.subtitle_track)); });
}

void Session::replace(std::optional<uint32_t>& chosen, std::optional<uint32_t> track) {
  if (chosen) playback_.input->setWanted(*chosen, false);
  if (track) playback_.input->setWanted(*track, true);
  chosen = track;
}

void Session::selectAudio(std::optional<uint32_t> track) {
  audio_.setTrack(track ? &playback_.input->contents().tracks[*track] : nullptr);
  if (audioTrack_) tracks_.play(*audioTrack_, nullptr);
  replace(audioTrack_, track);
  if (audio_.hasTrack()) tracks_.play(*track, &audio_);
}

void Session::selectSubtitles(std::optional<uint32_t> track) {
  screen_.setSubtitles(track ? std::make_unique<Subtitles>(playback_.input->contents(), *track, report_)
                             : nullptr);
  if (subtitleTrack_) tracks_.play(*subtitleTrack_, nullptr);
  replace(subtitleTrack_, track);
  if (track) tracks_.play(*track, screen_.subtitles());
}

void Session::select(pxc_track_kind kind, int32_t number) {
  if (kind != PXC_TRACK_AUDIO && kind != PXC_TRACK_SUBTITLE)
    fail(PXC_ERROR_ARGUMENT, "only audio and subtitle tracks can be chosen");
  const std::optional<uint32_t> track = catalogue_.find(kind, number);
  if (track == (kind == PXC_TRACK_AUDIO ? audioTrack_ : subtitleTrack_)) return;
  kind == PXC_TRACK_AUDIO ? selectAudio(track) : selectSubtitles(track);
  if (track) pacer_->reread();
}

// The packet that failed has been taken, so to go on would be to skip over a forgery.
void Session::update() {
  if (failure_) std::rethrow_exception(failure_);
  try {
    pacer_->update();
    screen_.moveSubtitlesTo(pacer_->state().position);
  } catch (...) {
    failure_ = std::current_exception();
    // The decoder may have been writing to the image that a picture which was not kept still points to.
    if (!screen_.isPictureKept()) screen_.forgetPicture();
    throw;
  }
}

void Session::seek(int64_t time) { pacer_->seek(std::clamp<int64_t>(time, 0, kMaxTime)); }

pxc_player_state Session::state() const {
  pxc_player_state state = pacer_->state();
  state.redraw = screen_.needsDrawing() ? 1 : 0;
  state.shown = screen_.shownCount();
  state.subtitle = screen_.subtitles() != nullptr ? screen_.subtitles()->text().c_str() : "";
  if (const std::optional<Frame>& frame = screen_.frame()) {
    state.picture_time = frame->time;
    state.width = frame->shownSize.width;
    state.height = frame->shownSize.height;
  }
  return state;
}

AudioQueue::Part Session::readAudio(float* samples, size_t frames) {
  if (audio_.channels() == 0) fail(PXC_ERROR_STATE, "the player was started with no audio format");
  if (frames > INT32_MAX) fail(PXC_ERROR_LIMIT, "a read is limited to {} frames", INT32_MAX);
  requiredBytes(samples, frames, "the place for the samples");
  return pacer_->readAudio({samples, frames * audio_.channels()});
}

}  // namespace pxc::player
