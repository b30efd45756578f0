// Decodes the pictures of a source, and says how each is to be shown.
#pragma once

#include "core/picture.h"
#include "media/source_streams.h"

struct SwsContext;

namespace pxc::media {

void freeScaler(SwsContext* scaler);
using Scaler = Owned<SwsContext, freeScaler>;
// From the frame's pixels, in their own colours, to RGB or RGBA of that size. `flags` are swscale's.
Scaler scalerToRgb(const AVFrame& from, AVPixelFormat format, Size size, int flags);

class PictureSource : public Pinned {
 public:
  explicit PictureSource(SourceStreams& streams);

  // False at the end, or while the sound has to be taken first.
  bool decodeOne();
  const AVFrame& frame() const { return *decoded_; }
  // Neither has rectangles.
  Picture declaredPicture() const;
  Picture picture() const;

  bool hasEnded() const { return drained_; }
  bool sawDamage() const { return sawDamage_; }

 private:
  Picture pictureOf(Size size, const AVFrame* frame) const;

  SourceStreams& streams_;
  const AVStream& stream_;
  Codec decoder_;
  Frame decoded_ = makeFrame();
  bool drained_ = false;
  bool sawDamage_ = false;
};

}  // namespace pxc::media
