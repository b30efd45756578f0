// A clip in memory, encrypted as a packager would.
#pragma once

#include "api/owners.h"
#include "tests/oracles/h264_reference.h"

namespace pxc::reference {

struct Packaging {
  std::optional<Scheme> scheme;  // empty for a clear clip
  uint32_t clearSize = 32;       // bytes at the start of each NAL unit
  Pattern pattern = {1, 9};
};

class ProtectedClip {
 public:
  // Any `seed` but 1 gives the device the wrong key.
  ProtectedClip(pxc_engine* engine, CodedClip clip, Packaging packaging, uint64_t seed = 1);

  size_t size() const { return clip_.samples.size(); }
  void addConfigTo(DecodePipeline& pipeline) const { pipeline.addConfig(clip_.config); }
  const NalCodec& codec() const { return *clip_.codec; }
  // The clip's time for the sample is used as if it were in microseconds.
  ProtectedSample sample(size_t index) const;

 private:
  CodedClip clip_;
  KeyHandle key_;
  std::vector<std::vector<EncryptedRun>> runs_;
};

}  // namespace pxc::reference
