// Lets one thread at a time change the shielded mappings, and blocks signals meanwhile.
#pragma once

#include "shield/pager/mailbox.h"

namespace pxc::shield {

class MappingLock {
 public:
  MappingLock();
  MappingLock(const MappingLock&) = delete;
  MappingLock& operator=(const MappingLock&) = delete;
  ~MappingLock();

  long ask(const Request& request) const { return mailbox_.ask(request); }
  // Evicts, and so wipes, the clear pages of a range that the kernel is about to free.
  void evict(Range range) const { ask({Command::Evict, range}); }

 private:
  Mailbox& mailbox_;
  uint64_t signalMask_ = 0;
};

}  // namespace pxc::shield
