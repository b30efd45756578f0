// Gives a frame that was decoded on the CPU the form of a video decoder's planes, so that both are shown
// alike.
#pragma once

#include "codec/appearance.h"
#include "codec/video_decoder.h"
#include "media/picture_source.h"

namespace pxc::media {

class FrameUploader {
 public:
  explicit FrameUploader(Backend& backend) : backend_(backend) {}

  // Converts the frame to 4:2:0, with 10 bits if it has more than 8. The planes stay valid until the next
  // call.
  Planes upload(const AVFrame& frame, const Appearance& appearance);

 private:
  void prepareFor(const AVFrame& frame, const PictureFormat& format);
  void notePeaks(const AVFrame& frame);

  Backend& backend_;
  Scaler scaler_;
  std::array<int, 4> scalerInput_{};
  Bytes converted_;
  std::shared_ptr<Buffer> buffer_;
  uint16_t contentPeak_ = 0;
  uint16_t masteringPeak_ = 0;
};

}  // namespace pxc::media
