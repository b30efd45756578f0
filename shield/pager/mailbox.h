// Carries commands from the program's threads to the pager. The program could close any descriptor, so none
// is used: the thread faults on a missing trigger page, and the pager replies by filling that page.
#pragma once

#include <atomic>

#include "shield/pager/mappings.h"
#include "vault/protocol/ring.h"

namespace pxc::shield {

enum class Command {
  Shield,
  Evict,
  KeepClear,
  SetForkFlag,
  ClearForkFlag,
  Remap,
  // Evicts every page and gets a fork token. The pager then does nothing until thaw().
  FreezeForFork,
  ReportStatistics,
};

struct Request {
  Command command;
  Range range;
  uint32_t forkFlag;
  Remapping remapping;
};

class Mailbox {
 public:
  // Call this with each new userfaultfd.
  void start(const Userfault& userfault);

  // Sends a command and returns its result. The caller must hold the MappingLock.
  long ask(const Request& request);
  void thaw();

  // The pager calls the functions below.
  static Range triggerPages();
  // Returns null unless a request is pending on that trigger page.
  const Request* requestAt(uintptr_t trigger) const {
    return pendingTrigger_ == trigger ? &request_ : nullptr;
  }
  void answer(long result);
  // Returns false if the pager is still frozen after the timeout.
  bool awaitThaw(Time timeout) const;

  // The results of FreezeForFork.
  vault::ForkToken forkToken{};
  Text failure;

 private:
  uintptr_t nextTrigger();

  Request request_{};
  long result_ = 0;
  uintptr_t lastTrigger_ = 0;
  std::atomic<uintptr_t> pendingTrigger_ = 0;
  std::atomic<uint32_t> isFrozen_ = 0;
};

}  // namespace pxc::shield
