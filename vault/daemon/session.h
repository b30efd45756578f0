// A shielded process: whose pages its connection seals, and which it may have opened.
#pragma once

#include <atomic>
#include <vector>

#include "vault/protocol/page.h"

namespace pxc::vault {

// The pages that an ancestor had sealed when it forked.
struct Estate {
  uint64_t owner;
  uint64_t lastVersion;
};

class Tenant {
 public:
  // Once. The estates are in the order of their owners.
  void enrol(uint64_t owner, std::vector<Estate> inherited);
  // Any thread may call the others, and all but the first only once it is enrolled.
  bool isEnrolled() const { return isEnrolled_; }

  PageBinding bindAnew(uint64_t identity) { return {owner_, ++lastVersion_, identity}; }
  bool mayOpen(const PageBinding& binding) const;
  // What a child that is forked now inherits.
  std::vector<Estate> estates() const;

 private:
  uint64_t owner_ = 0;
  std::vector<Estate> inherited_;
  std::atomic<uint64_t> lastVersion_ = 0;
  std::atomic<bool> isEnrolled_ = false;
};

}  // namespace pxc::vault
