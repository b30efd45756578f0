#pragma once

#include "tests/oracles/protected_clip.h"

namespace pxc::test {

// Returns the pictures that the decoder makes of a clear clip, in output order.
inline std::vector<reference::Yuv> decodeClip(pxc_engine* engine, Backend& backend, h264::Decoder& decoder,
                                              const reference::CodedClip& clear) {
  const reference::ProtectedClip clip(engine, clear, {});
  SampleDevice samples(backend);
  h264::Decoding decoding(samples, decoder);
  clip.addParameterSetsTo(decoding);
  for (size_t i = 0; i < clip.size(); ++i) decoding.add(clip.sample(i));
  decoding.release();
  std::vector<reference::Yuv> pictures;
  for (const h264::ShownPicture& shown : decoding.ready())
    pictures.push_back(reference::readBack(backend, shown));
  return pictures;
}

}  // namespace pxc::test
