// Encodes decoded pictures as JPEG, and frames them.
#pragma once

#include "media/sealing/framer.h"

namespace pxc::media {

class JpegFramer : public Framer {
 public:
  // `source` describes the track that the pictures are decoded from.
  JpegFramer(const TrackInfo& source, int64_t origin, int quality, bool isRendition);

  frames::Track describe() const override;
  // `picture` gives the frame's shape and orientation.
  void add(const AVFrame& frame, Picture picture);

 private:
  void convertToRgb(const AVFrame& from, Size size);

  int quality_;
  Frame rgb_ = makeFrame();
  Scaler scaler_;
  std::array<int, 5> scalerInput_{};
};

}  // namespace pxc::media
