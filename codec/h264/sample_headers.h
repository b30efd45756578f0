// Gathers the slice headers of one sample, and stores the in-band parameter sets among them.
#pragma once

#include <set>

#include "codec/h264/parameter_sets.h"

namespace pxc::h264 {

class SampleHeaders {
 public:
  explicit SampleHeaders(ParameterSets& sets) : sets_(sets) {}

  // Takes each NAL unit in turn; for a slice, only its clear prefix. Returns true if a parameter set changed.
  bool add(ByteView nalUnit);
  // Substitutes headers that a device has parsed because they were encrypted.
  void replaceSlices(std::vector<SliceHeader> slices) { slices_ = std::move(slices); }
  std::span<const SliceHeader> slices() const { return slices_; }

  // Returns the first slice's SPS and PPS; its header must have been parsed. Throws PXC_ERROR_FORMAT if
  // either has changed since that slice.
  std::pair<std::shared_ptr<const Sps>, std::shared_ptr<const Pps>> setsInUse() const;

 private:
  ParameterSets& sets_;
  std::vector<SliceHeader> slices_;
  std::set<uint32_t> lateSpsIds_;
  std::set<uint32_t> latePpsIds_;
};

}  // namespace pxc::h264
