// One thread at a time changes the shielded mappings, with no signal handler in between.
#pragma once

#include "shield/pager/mailbox.h"

namespace pxc::shield {

class Turn {
 public:
  Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  long ask(const Request& request) const { return mailbox_.ask(request); }
  // Wipes, by evicting them, the clear pages of a range that the kernel is about to free.
  void clearOut(Range range) const { ask({Errand::Evict, range}); }

 private:
  Mailbox& mailbox_;
  uint64_t signalMask_ = 0;
};

}  // namespace pxc::shield
