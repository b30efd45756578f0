// A panning photograph as sealed JPEG pictures. Each is another picture at another address, as in a real
// stream.
#pragma once

#include "tests/oracles/reference.h"

namespace pxc::bench {

struct JpegClip {
  JpegClip(Size size, size_t count);

  ByteView jpeg(size_t index) const { return frames::jpegIn(coded[index].payload, coded[index].rectangle); }

  Bytes secret = reference::randomBytes(16, 1);
  Bytes preamble;
  std::vector<frames::CodedRectangle> coded;
  std::vector<Bytes> messages;
};

}  // namespace pxc::bench
