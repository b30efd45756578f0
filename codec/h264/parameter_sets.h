// Each function throws PXC_ERROR_FORMAT for a malformed set, or PXC_ERROR_UNSUPPORTED with the feature's
// name.
#pragma once

#include "codec/h264/syntax.h"
#include "codec/parameter_set_map.h"

namespace pxc::h264 {

Sps parseSps(ByteView nalUnit);
Pps parsePps(ByteView nalUnit);

// Holds the latest SPS and PPS with each id.
class ParameterSets {
 public:
  // Returns true if the parameter set is new, or differs from the one that had its id.
  bool add(ByteView nalUnit);

  // The header's status must be kHeaderRead.
  const std::shared_ptr<const Pps>& ppsOf(const SliceHeader& header) const {
    return pictureSets_.at(header.pic_parameter_set_id);
  }
  const std::shared_ptr<const Sps>& spsOf(const Pps& pps) const {
    return sequenceSets_.at(pps.seq_parameter_set_id);
  }
  // Returns null if there is no SPS.
  const Sps* firstSps() const { return sequenceSets_.first(); }
  std::vector<Bytes> nalUnits() const;
  std::span<const SliceParams> params() const { return params_; }

  // The NAL unit may be incomplete. The header's status says whether enough of it was there.
  SliceHeader readHeader(ByteView nalUnit) const;

 private:
  void updateSliceParams();

  ParameterSetMap<Sps> sequenceSets_;
  ParameterSetMap<Pps> pictureSets_;
  std::vector<SliceParams> params_ = std::vector<SliceParams>(kPpsCount);
};

}  // namespace pxc::h264
