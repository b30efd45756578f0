#include "codec/h264/sample_headers.h"

#include "codec/h264/nal_units.h"

namespace pxc::h264 {

bool SampleHeaders::add(ByteView unit) {
  if (isSlice(unit)) slices_.push_back(sets_.readHeader(unit));
  if (!isParameterSet(unit) || !sets_.add(unit)) return false;
  if (slices_.empty()) return true;
  if (typeOf(unit) == kSpsUnit) {
    lateSpsIds_.insert(parseSps(unit).id);
  } else {
    latePpsIds_.insert(parsePps(unit).id);
  }
  return true;
}

std::pair<std::shared_ptr<const Sps>, std::shared_ptr<const Pps>> SampleHeaders::setsInUse() const {
  const std::shared_ptr<const Pps>& pps = sets_.ppsOf(slices_.at(0));
  if (latePpsIds_.contains(pps->id) || lateSpsIds_.contains(pps->spsId))
    fail(PXC_ERROR_FORMAT, "its parameter sets change after its first slice");
  return {sets_.spsOf(*pps), pps};
}

}  // namespace pxc::h264
