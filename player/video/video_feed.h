// Feeds inter-coded pictures, sealed or with Common Encryption. Every picture is decoded: in the GPU if it
// can, and otherwise on the CPU, with permission.
#pragma once

#include "api/permission.h"
#include "player/video/picture_feed.h"
#include "player/video/track_decoder.h"
#include "vk/video/colour.h"

namespace pxc::player {

class VideoFeed : public PictureFeed {
 public:
  // The backend must be on `device`.
  VideoFeed(ProtectedInput& input, const vk::Device& device, Backend& backend, api::Permission& permission,
            api::Reporter report);

  bool canAdvance(int64_t now) override;
  std::optional<Frame> advance(int64_t now) override;
  void seek(int64_t time) override;
  bool holdsPictures() const override { return !decoder_->isEmpty(); }

 private:
  void fallBackToCpu(const Error& refusal);
  void decode(const media::TrackPacket& packet);
  void restartAt(int64_t time);
  void reportDamage();
  void noteEnd();

  ProtectedInput& input_;
  Backend& backend_;
  api::Permission& permission_;
  api::Reporter report_;
  std::unique_ptr<TrackDecoder> decoder_;
  vk::VideoColour colour_;
  bool isOnCpu_ = false;
  bool hasReportedDamage_ = false;
  bool inputEnded_ = false;
  int64_t seekTime_ = 0;
  bool mayHaveOvershot_ = false;      // true until the seek has given a picture
  bool hasPicture_ = false;           // whether a picture has come since the seek
  std::optional<int64_t> shownUpTo_;  // where the GPU decoder stopped, after a fallback to the CPU
};

}  // namespace pxc::player
