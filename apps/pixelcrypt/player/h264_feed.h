// H.264 pictures, sealed or with Common Encryption. All are decoded, since later ones need them.
#pragma once

#include "apps/pixelcrypt/player/picture_feed.h"
#include "apps/pixelcrypt/protected_input.h"
#include "vk/video_colour.h"

namespace pxc::app {

// Throws PXC_ERROR_UNSUPPORTED if the device has none. A file of its own defines it, so that a test of the
// player on a software GPU can link another.
std::unique_ptr<VideoDecoder> openVideoDecoder(const vk::Device& device, Backend& backend);

class H264Feed : public PictureFeed {
 public:
  // The backend is on that device.
  H264Feed(ProtectedInput& input, const vk::Device& device, Backend& backend);

  bool canAdvance(int64_t now) override;
  std::optional<Frame> advance(int64_t now) override;
  void seek(int64_t time) override;
  bool holdsPictures() const override { return !decoding_.isEmpty(); }

 private:
  void decode(const media::TrackPacket& packet);
  void takeConfig(ByteView bytes);
  void noteEnd();

  ProtectedInput& input_;
  std::unique_ptr<VideoDecoder> decoder_;
  media::SampleDevice samples_;
  h264::Decoding decoding_;
  vk::VideoColour colour_;
  std::shared_ptr<const Bytes> config_;
  bool inputEnded_ = false;
  int64_t end_ = 0;
  int64_t seekTime_ = 0;
  bool hasJustSought_ = false;
  bool hasPicture_ = false;  // since the seek
};

}  // namespace pxc::app
