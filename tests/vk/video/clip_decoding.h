#pragma once

#include "tests/oracles/protected_clip.h"

namespace pxc::test {

// Returns the pictures that the decoder makes of a clear clip, in output order.
inline std::vector<reference::Yuv> decodeClip(pxc_engine* engine, Backend& backend, h264::Decoder& decoder,
                                              const reference::CodedClip& clear) {
  const reference::ProtectedClip clip(engine, clear, {});
  SampleDevice samples(backend);
  h264::DecodePipeline pipeline(samples, decoder);
  clip.addParameterSetsTo(pipeline);
  for (size_t i = 0; i < clip.size(); ++i) pipeline.add(clip.sample(i));
  pipeline.release();
  std::vector<reference::Yuv> pictures;
  for (const h264::OutputPicture& shown : pipeline.ready())
    pictures.push_back(reference::readBack(backend, shown));
  return pictures;
}

}  // namespace pxc::test
