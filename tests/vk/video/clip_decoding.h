#pragma once

#include "tests/oracles/protected_clip.h"

namespace pxc::test {

// Returns the pictures that the decoder makes of a clip, in output order.
inline std::vector<reference::Yuv> decodeClip(pxc_engine* engine, Backend& backend, VideoDecoder& decoder,
                                              const reference::CodedClip& clear,
                                              reference::Packaging packaging = {}) {
  const reference::ProtectedClip clip(engine, clear, packaging);
  SampleDevice samples(backend);
  const std::unique_ptr<DecodePipeline> pipeline = decoder.createPipeline(samples);
  clip.addConfigTo(*pipeline);
  for (size_t i = 0; i < clip.size(); ++i) pipeline->add(clip.sample(i));
  pipeline->release();
  std::vector<reference::Yuv> pictures;
  for (const OutputPicture& shown : pipeline->ready())
    pictures.push_back(reference::readBack(backend, shown));
  return pictures;
}

}  // namespace pxc::test
