// Decodes the pictures of a source, and says how each is to be shown.
#pragma once

#include "codec/loss_detector.h"
#include "media/concealment.h"
#include "media/contents.h"
#include "media/damage.h"

namespace pxc::media {

// Returns a scaler from the frame's format and colour space to RGB or RGBA of that size. `flags` are
// swscale's.
Scaler scalerToRgb(const AVFrame& from, AVPixelFormat format, Size size, int flags);

// Returns the shape and orientation of one of the track's frames, with no rectangles.
Picture pictureOf(const AVFrame& frame, const TrackInfo& track);

class PictureSource : public NonCopyable {
 public:
  using Sink = std::function<void(AVFrame&)>;

  // Damaged pictures are reported and left out. `origin` is the source's time that becomes 0, in
  // microseconds.
  PictureSource(const TrackInfo& track, int64_t origin, DamageHandler onDamage, Sink sink);

  void add(const AVPacket& packet);
  void finish() { send(nullptr); }
  // Counts the pictures before the first key frame that gave no output, in a stream that starts in mid-GOP.
  uint64_t skippedAtStart() const { return skippedAtStart_; }

 private:
  void send(const AVPacket* packet);
  void report(const char* cause) const;
  void noteResult(int result);
  void noteDamage() const;

  int64_t origin_;
  DamageHandler onDamage_;
  Sink sink_;
  std::optional<LossDetector> losses_;
  ConcealmentDetector concealment_;
  Codec decoder_;
  Frame decoded_ = makeFrame();
  bool hasDecoded_ = false;
  bool hasSentKey_ = false;
  uint64_t skippedAtStart_ = 0;
  int64_t latest_ = 0;  // in microseconds
};

}  // namespace pxc::media
