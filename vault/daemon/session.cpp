#include "vault/daemon/session.h"

#include <algorithm>

namespace pxc::vault {

void Tenant::enrol(uint64_t owner, std::vector<Estate> inherited) {
  owner_ = owner;
  inherited_ = std::move(inherited);
  isEnrolled_ = true;
}

bool Tenant::mayOpen(const PageBinding& binding) const {
  if (binding.owner == owner_) return true;
  const auto estate = std::ranges::lower_bound(inherited_, binding.owner, {}, &Estate::owner);
  return estate != inherited_.end() && estate->owner == binding.owner &&
         binding.version <= estate->lastVersion;
}

std::vector<Estate> Tenant::estates() const {
  std::vector<Estate> all = inherited_;
  all.push_back({owner_, lastVersion_});
  return all;
}

}  // namespace pxc::vault
