// A shielded process's session: the owner under which its pages are sealed, and the pages that it may open.
#pragma once

#include <atomic>
#include <vector>

#include "vault/protocol/page.h"

namespace pxc::vault {

// The pages that an ancestor had sealed when it forked.
struct InheritedPages {
  uint64_t owner;
  uint64_t lastVersion;
};

class ShieldSession {
 public:
  // Call this only once. `inherited` must be sorted by owner.
  void enrol(uint64_t owner, std::vector<InheritedPages> inherited);
  // The other methods are thread-safe. All but isEnrolled() need an enrolled session.
  bool isEnrolled() const { return isEnrolled_; }

  PageBinding newBinding(uint64_t identity) { return {owner_, ++lastVersion_, identity}; }
  bool mayOpen(const PageBinding& binding) const;
  // Returns the pages that a child forked now would inherit.
  std::vector<InheritedPages> inheritance() const;

 private:
  uint64_t owner_ = 0;
  std::vector<InheritedPages> inherited_;
  std::atomic<uint64_t> lastVersion_ = 0;
  std::atomic<bool> isEnrolled_ = false;
};

}  // namespace pxc::vault
