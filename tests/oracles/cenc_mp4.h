// An H.264 clip as a packager publishes it: a fragmented MP4 in the `cenc` scheme.
#pragma once

#include "tests/oracles/h264_reference.h"

namespace pxc::reference {

struct CencMp4 {
  // The file has a fragment for each time that the clip is repeated. `clearSize` is as for protectedRangesOf.
  CencMp4(const CodedClip& clip, Size size, uint32_t repeats, uint32_t clearSize);

  Bytes file;
  std::string keyFile;
};

}  // namespace pxc::reference
