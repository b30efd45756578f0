// Serves the program's faults and errands.
//
// It runs in a process of its own that shares the program's memory. So it can move pages, goes on while the
// program is stopped, has descriptors that the program cannot close, and is there to wipe the window
// afterwards.
#pragma once

#include "shield/pager/fault_queue.h"
#include "shield/pager/mailbox.h"
#include "shield/pager/sentinel.h"
#include "shield/pager/statistics.h"

namespace pxc::shield {

class Pager {
 public:
  // These three are for a thread of the program that runs on an unshielded stack. The first is called at the
  // start, and again in a forked child. It takes over the link, which is enrolled.
  void prepare(const Settings& settings, const VaultLink& link);
  Mappings& mappings() { return mappings_; }
  // Leaves the program none of the descriptors.
  void launch();

  bool seesPinnedPages() const { return pages_.seesPinnedPages(); }
  Mailbox& mailbox() { return mailbox_; }
  const VaultLink& link() const { return link_; }

 private:
  void detach();
  [[noreturn]] void run();
  void readMessages();
  void settle();
  template <typename Action>
  void untilDone(Action&& action);
  // Returns the time at which it was done.
  Time serveAndCount(const Fault& fault, Time start);
  void serve(const Fault& fault);
  long runErrand(const Request& request);
  void endPeriod(Time time);
  void reportStatistics();
  void sleepUntil(Time time);
  [[noreturn]] void finish();

  Userfault userfault_;
  VaultLink link_;
  Pages pages_{userfault_, link_};
  Mappings mappings_{userfault_, pages_};
  FaultQueue faults_;
  Mailbox mailbox_;
  Sentinel sentinel_;
  Statistics statistics_;
  bool owesStatistics_ = false;
  Time idle_{};
  bool isFinishing_ = false;
};

Pager& pager();

}  // namespace pxc::shield
