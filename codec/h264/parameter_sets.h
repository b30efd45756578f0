// Each function throws PXC_ERROR_FORMAT for a malformed set, or PXC_ERROR_UNSUPPORTED with the feature's
// name.
#pragma once

#include <map>

#include "codec/h264/syntax.h"

namespace pxc::h264 {

Sps parseSps(ByteView unit);
Pps parsePps(ByteView unit);

// Holds the latest SPS and PPS with each id.
class ParameterSets {
 public:
  // Returns true if the parameter set is new, or differs from the one that had its id.
  bool add(ByteView unit);

  // The header's status must be kHeaderRead.
  const std::shared_ptr<const Pps>& ppsOf(const SliceHeader& header) const {
    return pictureSets_.at(header.ppsId);
  }
  const std::shared_ptr<const Sps>& spsOf(const Pps& pps) const { return sequenceSets_.at(pps.spsId); }
  // Returns null if there is no SPS.
  const Sps* firstSps() const {
    return sequenceSets_.empty() ? nullptr : sequenceSets_.begin()->second.get();
  }
  std::vector<Bytes> units() const;
  std::span<const SliceRules> rules() const { return rules_; }

  // The NAL unit may be incomplete. The header's status says whether enough of it was there.
  SliceHeader readHeader(ByteView unit) const;

 private:
  void updateRules();

  std::map<uint32_t, std::shared_ptr<const Sps>> sequenceSets_;
  std::map<uint32_t, std::shared_ptr<const Pps>> pictureSets_;
  std::vector<SliceRules> rules_ = std::vector<SliceRules>(kPpsCount);
};

}  // namespace pxc::h264
