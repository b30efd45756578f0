#include "shield/common/system_call.h"

#include <linux/futex.h>
#include <poll.h>

namespace pxc::shield {

// The cookie is cleared after the call, so that the program's own calls never find it in the register.
asm(R"(
  .pushsection .text
  .globl pxc_shield_system_call
  .hidden pxc_shield_system_call
  .type pxc_shield_system_call, @function
pxc_shield_system_call:
  .cfi_startproc
  mov %rcx, %r10
  mov 8(%rsp), %rax
  syscall
  xor %r9d, %r9d
  ret
  .cfi_endproc
  .popsection
)");

namespace {

int (*readClock)(clockid_t, timespec*) = [](clockid_t clock, timespec* time) {
  return static_cast<int>(sys(SYS_clock_gettime, clock, time));
};

}  // namespace

void useClock(int (*read)(clockid_t, timespec*)) { readClock = read; }

Time now() {
  timespec time{};
  readClock(CLOCK_MONOTONIC, &time);
  return std::chrono::seconds(time.tv_sec) + Time(time.tv_nsec);
}

timespec timespecOf(Time time) {
  const int64_t count = time.count() > 0 ? time.count() : 0;
  return {count / std::nano::den, count % std::nano::den};
}

void sleepWhile(const void* word, uint32_t value, Time timeout, bool isShared) {
  const timespec time = timespecOf(timeout);
  sys(SYS_futex, word, isShared ? FUTEX_WAIT : FUTEX_WAIT_PRIVATE, value, &time);
}

void wakeOne(const void* word) { sys(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1); }

bool hasEnded(int descriptor, Time within) {
  pollfd watched{descriptor, POLLIN};
  timespec time = timespecOf(within);
  return sys(SYS_ppoll, &watched, 1, &time) > 0;
}

}  // namespace pxc::shield
