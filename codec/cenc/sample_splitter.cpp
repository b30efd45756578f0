#include "codec/cenc/sample_splitter.h"

namespace pxc {

std::span<const ProtectedNalUnit> SampleSplitter::split(const UnsplitSample& sample) {
  const auto size = static_cast<uint32_t>(sample.bytes.size());
  const Memory plaintext = plaintext_.atLeast(size);
  device_.loader().load({{sample.bytes.begin(), sample.bytes.end()}, sample.encrypted}, plaintext);
  const auto listed = device_.loader().listNalUnits(plaintext, size, sample.lengthSize, headerSize_);
  if (!listed) fail(PXC_ERROR_FORMAT, "the lengths of its NAL units do not add up");

  headers_.resize(listed->size());
  nalUnits_.clear();
  for (size_t i = 0; i < listed->size(); ++i) {
    const auto [range, header] = (*listed)[i];
    const uint32_t clearSize = std::min(headerSize_, range.size);
    headers_[i] = {static_cast<uint8_t>(header), static_cast<uint8_t>(header >> 8)};
    nalUnits_.push_back({.bytes = ByteView(headers_[i]).first(clearSize),
                         .rest = plaintext + (range.start + clearSize),
                         .restSize = range.size - clearSize});
  }
  return nalUnits_;
}

}  // namespace pxc
