// How a thread of the program asks the pager for something. The program could close any descriptor, so there
// is none: the thread touches a missing page, a bell, and the pager answers by filling it.
#pragma once

#include <atomic>

#include "shield/pager/mappings.h"
#include "vault/protocol/ring.h"

namespace pxc::shield {

enum class Errand {
  Shield,
  Evict,
  KeepClear,
  SetTrait,
  ClearTrait,
  Remap,
  // Evicts all, and gets a will. The pager then does nothing until thaw().
  FreezeForFork,
  ReportStatistics,
};

struct Request {
  Errand errand;
  Range range;
  uint32_t trait;
  Remapping remapping;
};

class Mailbox {
 public:
  // With each new userfaultfd.
  void start(const Userfault& userfault);

  // For the one thread that has the lock. It gives the result of the errand.
  long ask(const Request& request);
  void thaw();

  // For the pager.
  static Range bells();
  // Null unless that bell is ringing.
  const Request* requestAt(uintptr_t bell) const { return ringing_ == bell ? &request_ : nullptr; }
  void answer(long result);
  // False if it is still frozen after that time.
  bool awaitThaw(Time most) const;

  // What FreezeForFork gives.
  vault::Will will{};
  Text failure;

 private:
  uintptr_t nextBell();

  Request request_{};
  long result_ = 0;
  uintptr_t lastBell_ = 0;
  std::atomic<uintptr_t> ringing_ = 0;
  std::atomic<uint32_t> isFrozen_ = 0;
};

}  // namespace pxc::shield
