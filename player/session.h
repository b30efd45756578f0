// A player that has started: its device, its keys, its chosen tracks and its clock.
#pragma once

#include "player/catalogue.h"
#include "player/playback.h"
#include "player/timing/pacer.h"

namespace pxc::player {

// Throws unless the options are well formed, and the start is within that duration.
void checkOptions(const pxc_player_options& options, int64_t duration);

class Session : public NonCopyable {
 public:
  // The file must outlive the session.
  Session(const media::ProtectedFile& file, UserKeys keys, const pxc_player_options& options,
          api::Reporter report);

  const pxc_vulkan_device& device() const { return device_->handles(); }
  Size declaredSize() const { return playback_.size; }
  const Catalogue& catalogue() const { return catalogue_; }
  bool isSelected(uint32_t track) const {
    return track == kPictureTrack || track == audioTrack_ || track == subtitleTrack_;
  }
  void select(pxc_track_kind kind, int32_t number);

  void update();
  void seek(int64_t time);
  pxc_player_state state() const;
  // Any thread may call this.
  AudioQueue::Part readAudio(float* samples, size_t frames);
  Pacer& pacer() { return *pacer_; }
  Screen& screen() { return screen_; }

 private:
  EngineHandle openEngine(const media::ProtectedFile& file, const pxc_player_options& options);
  void replace(std::optional<uint32_t>& chosen, std::optional<uint32_t> track);
  void selectAudio(std::optional<uint32_t> track);
  void selectSubtitles(std::optional<uint32_t> track);
  void selectFirstTracks(const pxc_player_options& options);

  api::Reporter report_;
  api::Permission permission_;
  std::unique_ptr<vk::Device> device_;
  EngineHandle engine_;
  Playback playback_;
  Catalogue catalogue_;
  AudioBuffer audio_;
  Screen screen_;
  TrackFeed tracks_;
  std::optional<uint32_t> audioTrack_;
  std::optional<uint32_t> subtitleTrack_;
  std::unique_ptr<Pacer> pacer_;
  std::exception_ptr failure_;
};

}  // namespace pxc::player
