// Serves the program's page faults and commands.
//
// The pager runs in its own process, which shares the program's memory. So it can move pages, keeps running
// while the program is stopped, has descriptors that the program cannot close, and survives to wipe the
// window after the program exits.
#pragma once

#include "shield/pager/fault_queue.h"
#include "shield/pager/mailbox.h"
#include "shield/pager/sentinel.h"
#include "shield/pager/statistics.h"

namespace pxc::shield {

class Pager {
 public:
  // A program thread calls these three from an unshielded stack. prepare() is called at start-up and again in
  // a forked child. It takes ownership of the link, which must be enrolled.
  void prepare(const Settings& settings, const VaultLink& link);
  Mappings& mappings() { return mappings_; }
  // Starts the pager and the sentinel, and closes the program's copies of their descriptors.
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
  // Returns the time at which the fault was served.
  Time serveAndCount(const Fault& fault, Time start);
  void serve(const Fault& fault);
  long runCommand(const Request& request);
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
  bool isSummaryPending_ = false;
  Time idle_{};
  bool isFinishing_ = false;
};

Pager& pager();

}  // namespace pxc::shield
