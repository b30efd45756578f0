// A clip in memory, encrypted as a packager would.
#pragma once

#include "api/owners.h"
#include "tests/oracles/h264_reference.h"

namespace pxc::reference {

struct Packaging {
  std::optional<Scheme> scheme;  // none leaves it in the clear
  uint32_t clearSize = 32;       // of each unit
  Pattern pattern = {1, 9};
};

class ProtectedClip {
 public:
  // With another `seed` for the device's key, that is wrong.
  ProtectedClip(pxc_engine* engine, CodedClip clip, Packaging packaging, uint64_t seed = 1);

  size_t size() const { return clip_.samples.size(); }
  void addParameterSetsTo(h264::Decoding& decoding) const;
  // Its time is that of the sample, as if in microseconds.
  h264::ProtectedSample sample(size_t index) const;

 private:
  CodedClip clip_;
  KeyHandle key_;
  std::vector<std::vector<EncryptedRun>> runs_;
};

}  // namespace pxc::reference
