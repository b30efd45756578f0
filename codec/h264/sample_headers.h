// Gathers the slice headers of one sample, and takes in the parameter sets that stand among them.
#pragma once

#include <set>

#include "codec/h264/parameter_sets.h"

namespace pxc::h264 {

class SampleHeaders {
 public:
  explicit SampleHeaders(ParameterSets& sets) : sets_(sets) {}

  // Takes each unit in turn; of a slice, as much as is clear. True if it changed a parameter set.
  bool add(ByteView unit);
  // For headers that were not all clear, and have been read on a device.
  void replaceSlices(std::vector<SliceHeader> slices) { slices_ = std::move(slices); }
  std::span<const SliceHeader> slices() const { return slices_; }

  // Those that the first slice names, once it has been read. Throws PXC_ERROR_FORMAT if one has changed
  // since.
  std::pair<std::shared_ptr<const Sps>, std::shared_ptr<const Pps>> setsInUse() const;

 private:
  ParameterSets& sets_;
  std::vector<SliceHeader> slices_;
  std::set<uint32_t> lateSpsIds_;
  std::set<uint32_t> latePpsIds_;
};

}  // namespace pxc::h264
