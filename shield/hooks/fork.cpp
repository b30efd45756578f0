#include "shield/hooks/fork.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "shield/hooks/libc.h"
#include "shield/hooks/lock.h"
#include "shield/hooks/process.h"
#include "shield/pager/pager.h"
#include "shield/pager/tasks.h"

// Locates the rseq area, which the kernel writes on each return to the thread. glibc 2.34 has none.
extern "C" [[gnu::weak]] const ptrdiff_t __rseq_offset;  // NOLINT(bugprone-reserved-identifier)

namespace pxc::shield {
namespace {

// The state that a fork needs while no shielded page is readable, so it cannot be on the thread's stack.
struct Fork {
  long signal;
  uintptr_t threadId;  // the address of glibc's copy
  robust_list_head* robustList;
  VaultLink link;
  Text failure;
  long result;
};

Fork pending;

// glibc publishes the offset of the thread id for debuggers.
uintptr_t addressOfThreadId() {
  return pthread_self() + static_cast<const uint32_t*>(libc::symbol("_thread_db_pthread_tid"))[2];
}

void startChild() {
  setStopper(nullptr);
  process().id = sys(SYS_getpid);
  // The child holds none of its parent's robust mutexes. glibc keeps the list's back link just before its
  // head.
  if (robust_list_head* head = pending.robustList) {
    head->list.next = reinterpret_cast<robust_list**>(head)[-1] = &head->list;
    sys(SYS_set_robust_list, head, sizeof *head);
  }
  pager().link().unmapRing();
  pager().prepare(process().settings, pending.link);
  pager().mappings().inherit();
  pager().launch();
}

void forkWhileFrozen() {
  Mailbox& mailbox = pager().mailbox();
  mailbox.ask({Command::FreezeForFork});
  pending.failure = mailbox.failure.empty() ? pending.link.enrol(&mailbox.forkToken) : mailbox.failure;
  if (pending.failure.empty()) {
    pending.result = sysWithCookie(SYS_clone, CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | pending.signal,
                                   nullptr, nullptr, pending.threadId);
  }
  if (pending.result == 0) return startChild();
  mailbox.thaw();
}

}  // namespace

long forkShielded(long signal) {
  const MappingLock lock;
  pending = {.signal = signal, .threadId = addressOfThreadId(), .result = -EAGAIN};
  size_t size = 0;
  sys(SYS_get_robust_list, 0, &pending.robustList, &size);
  pending.failure = pending.link.connect(process().settings, &pager().link());
  if (pending.failure.empty()) {
    if (&__rseq_offset != nullptr)
      lock.ask({Command::KeepClear, Range::around(pthread_self() + __rseq_offset, 1)});
    runOnOwnStack(forkWhileFrozen);
  }
  if (pending.result == 0) return 0;
  pending.link.closeDescriptors();
  pending.link.unmapRing();
  if (!pending.failure.empty()) Text("cannot fork: ", pending.failure).report(STDERR_FILENO);
  return pending.result;
}

}  // namespace pxc::shield
