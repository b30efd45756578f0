#pragma once

#include <map>
#include <memory>

#include "base/bytes.h"

namespace pxc {

// The latest parameter set with each id. A set is replaced, never changed, so equal pointers mean equal sets.
template <typename Set>
class ParameterSetMap : public std::map<uint32_t, std::shared_ptr<const Set>> {
 public:
  // Returns true if the set is new, or differs from the one that had its id.
  template <typename Id>
  bool replace(Set set, Id Set::*id) {
    std::shared_ptr<const Set>& stored = (*this)[set.*id];
    if (stored && stored->nalUnit == set.nalUnit) return false;
    stored = std::make_shared<const Set>(std::move(set));
    return true;
  }

  // Returns null if there is none.
  const Set* first() const { return this->empty() ? nullptr : this->begin()->second.get(); }

  void appendNalUnitsTo(std::vector<Bytes>& nalUnits) const {
    for (const auto& [id, set] : *this) nalUnits.push_back(set->nalUnit);
  }
};

}  // namespace pxc
