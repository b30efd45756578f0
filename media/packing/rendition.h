// Encodes a source's pictures again, without visible loss, in a codec that the GPU path decodes.
#pragma once

#include "media/packing/frame_filter.h"
#include "media/sealing/picture_framer.h"

namespace pxc::media {

struct RenditionEncoder;

class Rendition : public NonCopyable {
 public:
  // Returns null if this FFmpeg has no encoder for pictures like `first`. `origin` is the source's time that
  // becomes 0, in microseconds.
  static std::unique_ptr<Rendition> open(const TrackInfo& source, const AVFrame& first, int64_t origin);
  Rendition(const RenditionEncoder& kind, const TrackInfo& source, const AVFrame& first, int64_t origin);

  PictureFramer& framer() { return *framer_; }
  bool hasDeinterlaced() const { return hasDeinterlaced_; }
  void add(AVFrame& frame);
  void finish();

 private:
  void openEncoder(const AVFrame& frame);
  void drainFilter();
  void encode(const AVFrame* frame);

  const RenditionEncoder& kind_;
  AVRational sourceTimeBase_;
  AVRational timeBase_;
  AVRational frameRate_;
  Timeline timeline_;
  std::optional<FrameFilter> filter_;
  Codec encoder_;
  bool hasNewEncoder_ = false;
  bool hasDeinterlaced_ = false;
  int64_t latestPts_ = INT64_MIN;
  std::optional<PictureFramer> framer_;
};

}  // namespace pxc::media
