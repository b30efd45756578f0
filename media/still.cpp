#include "media/still.h"

#include <algorithm>

#include "media/picture_source.h"
#include "media/source_streams.h"

extern "C" {
#include <libswscale/swscale.h>
}

namespace pxc::media {
namespace {

Size shrunkToFit(Size size, Size bounds) {
  const double scale = std::min({1.0, 1.0 * bounds.width / size.width, 1.0 * bounds.height / size.height});
  const auto scaled = [scale](uint32_t side) {
    return std::max(1U, static_cast<uint32_t>(std::lround(side * scale)));
  };
  return {scaled(size.width), scaled(size.height)};
}

Frame scaledToRgba(const AVFrame& from, Size size) {
  Frame rgba = makeFrame();
  const Scaler scaler =
      scalerToRgb(from, AV_PIX_FMT_RGBA, size, SWS_AREA | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT);
  check(sws_scale_frame(scaler.get(), rgba.get(), &from), "scale the image");
  return rgba;
}

}  // namespace

Still readStill(const Location& location, Size bounds) {
  SourceStreams streams(location);
  Frame frame;
  PictureSource source(streams.video(), 0, {}, [&](const AVFrame& decoded) {
    if (!frame) frame.reset(allocated(av_frame_clone(&decoded)));
  });
  while (!frame && !streams.hasVideoEnded()) {
    const Packet packet = streams.next(true);
    if (packet && std::cmp_equal(packet->stream_index, *streams.video().sourceIndex)) source.add(*packet);
  }
  source.finish();
  if (!frame) fail(PXC_ERROR_FORMAT, "no picture of {} could be decoded", location.name);
  const Picture picture = pictureOf(*frame, streams.video());
  const bool transposed = (picture.orientation & kTranspose) != 0;
  Still still{shrunkToFit(picture.shownSize(), bounds)};
  const auto [width, height] = still.size;
  const Frame rgba = scaledToRgba(*frame, transposed ? Size{height, width} : still.size);
  for (size_t i = 0; i < size_t{width} * height; ++i) {
    size_t x = (picture.orientation & kMirrorLeftRight) != 0 ? width - 1 - i % width : i % width;
    size_t y = (picture.orientation & kMirrorTopBottom) != 0 ? height - 1 - i / width : i / width;
    if (transposed) std::swap(x, y);
    const uint8_t* pixel = rgba->data[0] + y * rgba->linesize[0] + 4 * x;
    for (int channel = 0; channel < 3; ++channel)
      still.rgb.push_back(static_cast<uint8_t>(255 - (255 - pixel[channel]) * pixel[3] / 255));
  }
  return still;
}

}  // namespace pxc::media
