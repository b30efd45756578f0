#include "shield/pager/tasks.h"

#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>

#include "shield/common/system_call.h"
#include "shield/pager/stop.h"

namespace pxc::shield {

extern "C" long pxc_shield_clone(long flags, void* top, Body body, void* threadBlock);

asm(R"(
  .pushsection .text
  .globl pxc_shield_clone, pxc_shield_call_on_stack
  .hidden pxc_shield_clone, pxc_shield_call_on_stack
  .type pxc_shield_clone, @function
pxc_shield_clone:
  mov %rcx, %r8
  mov $56, %eax  # SYS_clone
  syscall
  test %rax, %rax
  jz 1f
  ret
1:
  xor %ebp, %ebp
  call *%rdx
  xor %edi, %edi
  mov $60, %eax  # SYS_exit
  syscall

  .type pxc_shield_call_on_stack, @function
pxc_shield_call_on_stack:
  push %rbp
  mov %rsp, %rbp
  and $-16, %rdx
  mov %rdx, %rsp
  call *%rsi
  leave
  ret
  .popsection
)");

namespace {

struct alignas(64) Stack {
  std::array<uint8_t, size_t{32} * 1024> bytes;
  void* top() { return bytes.end(); }
};

Stack threadStack;
Stack detachedStack;
Stack parentStack;
Stack ownStack;

// The tasks' thread control block. They cannot use the starting thread's, since it may exit first. The stack
// protector reads the sixth word.
alignas(64) std::array<uint64_t, 16> threadBlock;

std::atomic<uint32_t> hasStarted;
Body detachedBody;
long detachedId;

long startTask(long flags, Stack& stack, Body body) {
  hasStarted = 0;
  return pxc_shield_clone(flags | CLONE_VM | CLONE_SETTLS, stack.top(), body, threadBlock.data());
}

void awaitStart() {
  while (hasStarted == 0) sleepWhile(&hasStarted, 0, std::chrono::seconds(1));
}

}  // namespace

void startThread(Body body) {
  must(sys(SYS_getrandom, threadBlock.data(), sizeof threadBlock, 0), "draw a stack canary");
  must(startTask(CLONE_THREAD | CLONE_SIGHAND | CLONE_FS | CLONE_SYSVSEM, threadStack, body),
       "start a thread");
  awaitStart();
}

void startDetachedProcess(Body body) {
  int isReaper = 0;
  sys(SYS_prctl, PR_GET_CHILD_SUBREAPER, &isReaper);
  if (isReaper != 0 || sys(SYS_getpid) == 1) {
    // An orphan would be reparented to this process as an ordinary child. A child with no exit signal is
    // hidden from wait().
    must(startTask(0, detachedStack, body), "start the pager");
    return awaitStart();
  }
  detachedBody = body;
  // The intermediate parent has no exit signal, so it too is hidden from the program.
  const long parent = must(startTask(CLONE_VFORK | CLONE_FILES, parentStack,
                                     [] { detachedId = startTask(SIGCHLD, detachedStack, detachedBody); }),
                           "start the pager");
  sys(SYS_wait4, parent, nullptr, __WALL, nullptr);
  must(detachedId, "start the pager");
  awaitStart();
}

void reportStarted() {
  hasStarted = 1;
  wakeOne(&hasStarted);
}

void isolateTask(std::span<int> descriptors, const char* name) {
  sys(SYS_prctl, PR_SET_NAME, name);
  std::ranges::sort(descriptors);
  int first = 0;
  for (const int kept : descriptors) {
    if (kept > first) must(sys(SYS_close_range, first, kept - 1, 0), "close descriptors");
    first = kept + 1;
  }
  must(sys(SYS_close_range, first, ~0U, 0), "close descriptors");

  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> held{};
  sys(SYS_capget, &header, held.data());
  // Without CAP_IPC_LOCK, the task could not map anything once the program has called mlockall.
  const uint32_t kept = held[0].permitted & 1U << CAP_IPC_LOCK;
  held = {{{kept, kept}}};
  must(sys(SYS_capset, &header, held.data()), "drop capabilities");
}

void runOnOwnStack(Body body) {
  const auto call = [](void* argument) {
    reinterpret_cast<Body>(argument)();
    return 0;
  };
  pxc_shield_call_on_stack(reinterpret_cast<void*>(body), call, ownStack.top());
}

}  // namespace pxc::shield
