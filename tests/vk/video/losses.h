// Streams that have lost reference pictures.
#pragma once

#include "tests/support/video/clips.h"

namespace pxc::test {

// Returns x264 streams with only P pictures. The gaps are shorter than the DPB, as long, and longer.
// Deblocking is off, since in it FFmpeg takes a picture and its copy for one reference, where a decoder sees
// two.
inline std::vector<NamedClip> clipsWithLosses() {
  std::vector<NamedClip> clips;
  for (const int references : {1, 3}) {
    NamedClip named{fmt::format("losses with {} references", references),
                    reference::encodeH264(
                        {130, 70}, 40, fmt::format("bframes=0:scenecut=0:no-deblock=1:ref={}", references))};
    std::erase_if(named.clip.samples, [](const reference::CodedSample& sample) {
      const int64_t at = sample.time;
      return at == 5 || at == 7 || at == 11 || at == 12 || (at >= 18 && at < 21) || (at >= 26 && at < 33);
    });
    clips.push_back(std::move(named));
  }
  return clips;
}

}  // namespace pxc::test
