#include "vault/daemon/session.h"

#include <algorithm>

namespace pxc::vault {

void ShieldSession::enrol(uint64_t owner, std::vector<InheritedPages> inherited) {
  owner_ = owner;
  inherited_ = std::move(inherited);
  isEnrolled_ = true;
}

bool ShieldSession::mayOpen(const PageBinding& binding) const {
  if (binding.owner == owner_) return true;
  const auto ancestor = std::ranges::lower_bound(inherited_, binding.owner, {}, &InheritedPages::owner);
  return ancestor != inherited_.end() && ancestor->owner == binding.owner &&
         binding.version <= ancestor->lastVersion;
}

std::vector<InheritedPages> ShieldSession::inheritance() const {
  std::vector<InheritedPages> all = inherited_;
  all.push_back({owner_, lastVersion_});
  return all;
}

}  // namespace pxc::vault
