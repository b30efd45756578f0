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
// From the frame's pixels, in their own colours, to RGB or RGBA of that size. `flags` are swscale's.
Scaler scalerToRgb(const AVFrame& from, AVPixelFormat format, Size size, int flags);

class PictureSource : public NonCopyable {
 public:
  explicit PictureSource(SourceStreams& streams);

  // False at the end, or while the sound has to be taken first. Damaged pictures are reported and left out.
  bool decodeOne();
  const AVFrame& frame() const { return *decoded_; }
  // Neither has rectangles.
  Picture declaredPicture() const;
  Picture picture() const;

  bool hasEnded() const { return drained_; }
  // Of a stream that starts in mid-GOP: the pictures before its first key frame that gave nothing.
  uint64_t skippedAtStart() const { return skippedAtStart_; }

 private:
  Picture pictureOf(Size size, const AVFrame* frame) const;
  void noteResult(int result);
  void noteDamage();
  void noteSent(const AVPacket& packet);

  SourceStreams& streams_;
  const AVStream& stream_;
  ReferenceCheck references_{*stream_.codecpar};
  ConcealmentWatch concealment_;
  Codec decoder_;
  Frame decoded_ = makeFrame();
  bool drained_ = false;
  bool hasDecoded_ = false;
  bool hasSentKey_ = false;
  uint64_t skippedAtStart_ = 0;
  int64_t latest_ = 0;  // in microseconds
};

}  // namespace pxc::media
