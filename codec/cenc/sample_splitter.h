// Splits a sample whose lengths or NAL unit headers are encrypted. The host learns only those.
#pragma once

#include "codec/cenc/sample_device.h"
#include "codec/protected_sample.h"

namespace pxc {

class SampleSplitter : public NonCopyable {
 public:
  SampleSplitter(const NalCodec& codec, SampleDevice& device)
      : headerSize_(codec.nalHeaderSize), device_(device) {}

  // The rest of each NAL unit is on the device, until the next call. Throws PXC_ERROR_FORMAT.
  std::span<const ProtectedNalUnit> split(const UnsplitSample& sample);

 private:
  uint32_t headerSize_;
  SampleDevice& device_;
  SampleBuffer plaintext_{device_.backend()};
  std::vector<std::array<uint8_t, 2>> headers_;
  std::vector<ProtectedNalUnit> nalUnits_;
};

}  // namespace pxc
