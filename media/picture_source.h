// Decodes the pictures of a source, and says how each is to be shown.
#pragma once

#include "codec/picture.h"
#include "media/concealment.h"
#include "media/reference_check.h"
#include "media/source_streams.h"

struct SwsContext;

namespace pxc::media {

void freeScaler(SwsContext* scaler);
using Scaler = Owned<SwsContext, freeScaler>;
// Returns a scaler from the frame's format and colour space to RGB or RGBA of that size. `flags` are
// swscale's.
Scaler scalerToRgb(const AVFrame& from, AVPixelFormat format, Size size, int flags);

class PictureSource : public NonCopyable {
 public:
  explicit PictureSource(SourceStreams& streams);

  // Returns false at the end, or while the audio has to be taken first. Damaged pictures are reported and
  // left out.
  bool decodeOne();
  const AVFrame& frame() const { return *decoded_; }
  // These two describe only the shape and orientation, and have no rectangles.
  Picture declaredPicture() const;
  Picture picture() const;

  bool hasEnded() const { return drained_; }
  // Counts the pictures before the first key frame that gave no output, in a stream that starts in mid-GOP.
  uint64_t skippedAtStart() const { return skippedAtStart_; }

 private:
  Picture pictureOf(Size size, const AVFrame* frame) const;
  void noteResult(int result);
  void noteDamage();
  void noteSent(const AVPacket& packet);

  SourceStreams& streams_;
  const AVStream& stream_;
  ReferenceCheck references_{*stream_.codecpar};
  ConcealmentDetector concealment_;
  Codec decoder_;
  Frame decoded_ = makeFrame();
  bool drained_ = false;
  bool hasDecoded_ = false;
  bool hasSentKey_ = false;
  uint64_t skippedAtStart_ = 0;
  int64_t latest_ = 0;  // in microseconds
};

}  // namespace pxc::media
