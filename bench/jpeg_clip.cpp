#include "bench/jpeg_clip.h"

#include "engine/cpu/backend.h"
#include "frames/sender.h"

namespace pxc::bench {

JpegClip::JpegClip(Size size, size_t count) {
  const auto host = cpu::createBackend();
  frames::Sender sender(*host, *host->importKey({nullptr, secret.size()}, secret),
                        {.tracks = {{frames::TrackKind::Picture}}});
  preamble = sender.preamble().serialise();
  constexpr uint32_t kPan = 3;
  const reference::Rgb scene =
      reference::photograph({size.width + kPan * static_cast<uint32_t>(count), size.height});
  for (size_t i = 0; i < count; ++i) {
    const auto& [rectangle, payload] =
        coded.emplace_back(frames::encodeJpeg({&scene.pixels[i * 3 * kPan], size, scene.view().stride},
                                              frames::kDefaultQuality, frames::kHalfChroma));
    messages.push_back(sender.seal(
        0, {.time = static_cast<int64_t>(i), .picture = Picture{.size = size, .rectangles = {rectangle}}},
        payload));
  }
}

}  // namespace pxc::bench
