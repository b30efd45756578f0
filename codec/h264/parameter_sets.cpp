#include "codec/h264/parameter_sets.h"

#include "codec/h264/nal_reader.h"
#include "codec/h264/nal_units.h"

namespace pxc::h264 {
namespace {

struct HeaderReader : UnitReader {
  std::span<const SliceRules> sliceRules;
  SliceHeader header{};
#include "codec/h264/kernels/slice_header.inc"
};

template <typename Set>
bool replace(std::map<uint32_t, std::shared_ptr<const Set>>& sets, Set set) {
  std::shared_ptr<const Set>& place = sets[set.id];
  if (place && place->unit == set.unit) return false;
  place = std::make_shared<const Set>(std::move(set));
  return true;
}

SliceRules rulesOf(const Sps& sps, const Pps& pps) {
  const auto flag = [](bool value) { return value ? 1U : 0U; };
  const bool hasOrderDelta = sps.orderType == 1 && !sps.orderDeltaIsZero;
  return {.known = 1,
          .macroblocks = sps.macroblocks.width * sps.macroblocks.height,
          .frameNumberBits = sps.frameNumberBits,
          .orderType = sps.orderType,
          .orderBits = sps.orderBits,
          .hasOrderDelta = flag(hasOrderDelta),
          .hasBottomOrder = flag(pps.hasBottomOrder && (sps.orderType == 0 || hasOrderDelta)),
          .hasRedundantCount = flag(pps.hasRedundantCount),
          .weighsP = flag(pps.weighsP),
          .weighsB = flag(pps.weightingOfB == 1),
          .referenceCounts = {pps.referenceCounts[0], pps.referenceCounts[1]}};
}

}  // namespace

bool ParameterSets::add(ByteView unit) {
  const bool changed = typeOf(unit) == kSpsUnit ? replace(sequenceSets_, parseSps(unit))
                                                : replace(pictureSets_, parsePps(unit));
  if (changed) updateRules();
  return changed;
}

void ParameterSets::updateRules() {
  for (const auto& [id, pps] : pictureSets_)
    rules_[id] = sequenceSets_.contains(pps->spsId) ? rulesOf(*spsOf(*pps), *pps) : SliceRules{};
}

std::vector<Bytes> ParameterSets::units() const {
  std::vector<Bytes> all;
  for (const auto& [id, sps] : sequenceSets_) all.push_back(sps->unit);
  for (const auto& [id, pps] : pictureSets_) all.push_back(pps->unit);
  return all;
}

SliceHeader ParameterSets::readHeader(ByteView unit) const {
  HeaderReader reader{UnitReader(unit), rules_};
  reader.readSliceHeader(static_cast<uint>(unit.size()));
  return reader.header;
}

}  // namespace pxc::h264
