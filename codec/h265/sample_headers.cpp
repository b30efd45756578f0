#include "codec/h265/sample_headers.h"

#include "codec/h265/nal_units.h"

namespace pxc::h265 {

void SampleHeaders::addSlice(ByteView nalUnit) {
  if (header_) {
    const bool saysFirst = nalUnit.size() > kNalHeaderSize && nalUnit[kNalHeaderSize] >> 7 != 0;
    mixesPictures_ = mixesPictures_ || saysFirst || nalTypeOf(nalUnit) != nalType_;
    return;
  }
  header_ = sets_.readHeader(nalUnit);
  nalType_ = nalTypeOf(nalUnit);
  isIrap_ = h265::isIrap(nalUnit);
}

bool SampleHeaders::add(ByteView nalUnit) {
  if (isSlice(nalUnit)) addSlice(nalUnit);
  if (h265::endsSequence(nalUnit)) (header_ ? endsSequence_ : followsEnd_) = true;
  if (!isParameterSet(nalUnit) || !sets_.add(nalUnit)) return false;
  if (header_) lateSets_.emplace_back(nalUnit.begin(), nalUnit.end());
  return true;
}

std::pair<std::shared_ptr<const Sps>, std::shared_ptr<const Pps>> SampleHeaders::setsInUse() const {
  if (header_->status != kHeaderRead)
    fail(PXC_ERROR_FORMAT, "its first slice is missing or malformed, or its parameter sets are missing");
  if (mixesPictures_) fail(PXC_ERROR_FORMAT, "its slices belong to different pictures");
  const auto isLate = [&](const Bytes& set) { return std::ranges::count(lateSets_, set) > 0; };
  const std::shared_ptr<const Pps>& pps = sets_.ppsOf(*header_);
  if (isLate(pps->nalUnit) || isLate(sets_.spsOf(*pps)->nalUnit))
    fail(PXC_ERROR_FORMAT, "its parameter sets change after its first slice");
  return {sets_.spsOf(*pps), pps};
}

}  // namespace pxc::h265
