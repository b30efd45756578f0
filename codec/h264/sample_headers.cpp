#include "codec/h264/sample_headers.h"

#include "codec/h264/nal_units.h"

namespace pxc::h264 {

bool SampleHeaders::add(ByteView nalUnit) {
  if (isSlice(nalUnit)) slices_.push_back(sets_.readHeader(nalUnit));
  if (!isParameterSet(nalUnit) || !sets_.add(nalUnit)) return false;
  if (slices_.empty()) return true;
  if (nalTypeOf(nalUnit) == kNalSps) {
    lateSpsIds_.insert(parseSps(nalUnit).seq_parameter_set_id);
  } else {
    latePpsIds_.insert(parsePps(nalUnit).pic_parameter_set_id);
  }
  return true;
}

std::pair<std::shared_ptr<const Sps>, std::shared_ptr<const Pps>> SampleHeaders::setsInUse() const {
  const std::shared_ptr<const Pps>& pps = sets_.ppsOf(slices_.at(0));
  if (latePpsIds_.contains(pps->pic_parameter_set_id) || lateSpsIds_.contains(pps->seq_parameter_set_id))
    fail(PXC_ERROR_FORMAT, "its parameter sets change after its first slice");
  return {sets_.spsOf(*pps), pps};
}

}  // namespace pxc::h264
