#include "shield/pager/filters.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/fs.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>

#include "shield/common/system_call.h"
#include "shield/pager/stop.h"

namespace pxc::shield {
namespace {

constexpr uint32_t kAllow = SECCOMP_RET_ALLOW;
constexpr uint32_t refuse(uint32_t error) { return SECCOMP_RET_ERRNO | error; }
// This is MADV_COLLAPSE. Advice that later kernels add might drop pages without a userfaultfd event.
constexpr uint32_t kLastKnownAdvice = 25;
// mseal came with Linux 6.10, so Debian 12's headers lack it.
constexpr uint32_t kMseal = 462;
// The types of ioctl whose drivers only copy: terminals, sockets, three for file systems, block devices,
// userfaultfd, random numbers, namespaces, two for ALSA, input devices, the device mapper, loop devices,
// clocks and perf. Any other may pin memory, as those of GPUs, RDMA, VFIO, SCSI and V4L2 do.
constexpr auto kCopyingIoctls = std::to_array<uint32_t>(
    {'T', 0x89, 'f', 'X', 0x94, 0x12, UFFDIO, 'R', 0xb7, 'A', 'U', 'E', 0xfd, 'L', 'p', '$'});

// A test of the low or high 32 bits of one argument.
struct Test {
  uint32_t argument;
  uint32_t value;
  uint32_t mask = ~0U;
  uint16_t comparison = BPF_JEQ;
  bool isHighHalf = false;
};

constexpr Test hasBit(uint32_t argument, uint32_t bit) { return {argument, bit, bit}; }
constexpr Test lacksBit(uint32_t argument, uint32_t bit) { return {argument, 0, bit}; }

// The first rule that matches decides.
class Filter {
 public:
  Filter() = default;
  explicit Filter(uint32_t forOtherArchitectures) {
    load(offsetof(seccomp_data, arch));
    add({BPF_JMP | BPF_JEQ, 1, 0, AUDIT_ARCH_X86_64});
    decide(forOtherArchitectures);
  }

  void rule(uint32_t call, uint32_t action, std::initializer_list<Test> tests = {}) {
    auto toNextRule = static_cast<uint8_t>(3 * tests.size() + 1);
    load(offsetof(seccomp_data, nr));
    add({BPF_JMP | BPF_JEQ, 0, toNextRule, call});
    for (const Test& test : tests) {
      toNextRule -= 3;
      load(offsetof(seccomp_data, args) + sizeof(uint64_t) * test.argument +
           (test.isHighHalf ? sizeof(uint32_t) : 0));
      add({BPF_ALU | BPF_AND, 0, 0, test.mask});
      add({static_cast<uint16_t>(BPF_JMP | test.comparison), 0, toNextRule, test.value});
    }
    decide(action);
  }

  void install(uint32_t otherwise) {
    decide(otherwise);
    const sock_fprog program{size_, steps_.data()};
    must(sys(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1), "give up new privileges");
    must(sys(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program), "install a seccomp filter");
  }

  // Copies the rules for this architecture, in a form that falls through to the filter that follows them.
  sock_filter* copyAsPrefix(sock_filter* to) const {
    *to++ = {BPF_LD | BPF_ABS, 0, 0, offsetof(seccomp_data, arch)};
    *to++ = {BPF_JMP | BPF_JEQ, 0, static_cast<uint8_t>(size_), AUDIT_ARCH_X86_64};
    to = std::copy_n(steps_.begin(), size_, to);
    *to++ = {BPF_LD | BPF_IMM, 0, 0, 0};
    return to;
  }

 private:
  void add(sock_filter step) {
    if (size_ == steps_.size()) __builtin_trap();
    steps_[size_++] = step;
  }
  void load(size_t offset) { add({BPF_LD | BPF_ABS, 0, 0, static_cast<uint32_t>(offset)}); }
  void decide(uint32_t action) { add({BPF_RET, 0, 0, action}); }

  std::array<sock_filter, 256> steps_{};
  uint16_t size_ = 0;
};

}  // namespace

void installGuardFilters(bool seesPinnedPages) {
  const bool isInherited = sys(SYS_mremap) == -ENOSYS;
  if (!isInherited) {
    Filter filter(refuse(ENOSYS));
    for (const uint32_t call : {SYS_mremap, SYS_madvise, SYS_clone, SYS_execve, SYS_execveat, SYS_io_submit})
      filter.rule(call, kAllow, {{5, kSeccompCookie}});
    filter.rule(SYS_clone, kAllow, {hasBit(0, CLONE_VM)});
    // A filter cannot read clone3's flags, and libc falls back to clone.
    for (const uint32_t call :
         {SYS_mremap, SYS_fork, SYS_clone, SYS_clone3, SYS_execve, SYS_execveat, SYS_io_submit})
      filter.rule(call, refuse(ENOSYS));
    for (const uint32_t advice : {MADV_FREE, MADV_DONTFORK, MADV_DOFORK, MADV_WIPEONFORK, MADV_KEEPONFORK})
      filter.rule(SYS_madvise, refuse(EINVAL), {{2, advice}});
    filter.rule(SYS_madvise, refuse(EINVAL), {{2, kLastKnownAdvice, ~0U, BPF_JGT}});
    // The kernel would fill a locked mapping as it grows, with pages that the pager never sees.
    filter.rule(SYS_mlock, refuse(ENOSYS));
    filter.rule(SYS_mlock2, refuse(ENOSYS), {lacksBit(2, MLOCK_ONFAULT)});
    filter.rule(SYS_mlockall, refuse(EINVAL), {lacksBit(0, MCL_ONFAULT)});
    // The pager could not take a page from a sealed mapping.
    filter.rule(kMseal, refuse(ENOSYS));
    // These operations do not wait for a missing page. With them refused, libc reports that priority
    // inheritance is unsupported.
    for (const uint32_t operation : {FUTEX_LOCK_PI, FUTEX_LOCK_PI2, FUTEX_TRYLOCK_PI, FUTEX_UNLOCK_PI})
      filter.rule(SYS_futex, refuse(ENOSYS), {{1, operation | FUTEX_PRIVATE_FLAG, 0xff}});
    // With these calls, the kernel goes on using a page after it returns, and would find the page wiped.
    for (const uint32_t call : {SYS_vmsplice, SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register})
      filter.rule(call, refuse(ENOSYS));
    filter.rule(SYS_setsockopt, refuse(ENOPROTOOPT), {{1, SOL_SOCKET}, {2, SO_ZEROCOPY}});
    filter.install(kAllow);
  }
  // The fcntl detects an inherited copy of this filter: without it, the kernel would first refuse the bad
  // descriptor.
  if (seesPinnedPages || sys(SYS_fcntl, -1, F_SETFL, O_DIRECT) == -EINVAL) return;
  Filter filter(refuse(ENOSYS));
  filter.rule(SYS_open, refuse(EINVAL), {hasBit(1, O_DIRECT)});
  filter.rule(SYS_openat, refuse(EINVAL), {hasBit(2, O_DIRECT)});
  for (const uint32_t call : {SYS_openat2, SYS_process_vm_readv, SYS_process_vm_writev})
    filter.rule(call, refuse(ENOSYS));
  filter.rule(SYS_fcntl, refuse(EINVAL), {{1, F_SETFL}, hasBit(2, O_DIRECT)});
  for (const uint32_t type : kCopyingIoctls) filter.rule(SYS_ioctl, kAllow, {{1, type << 8, 0xff00}});
  filter.rule(SYS_ioctl, kAllow, {{1, FIGETBSZ}});
  filter.rule(SYS_ioctl, refuse(EPERM));
  filter.rule(SYS_setsockopt, refuse(ENOPROTOOPT), {{1, SOL_XDP}});
  filter.install(kAllow);
}

long installProgramFilter(long flags, const sock_fprog* program) {
  // libseccomp probes the kernel's features with invalid filters, so those are passed through unchanged.
  if (program == nullptr || program->filter == nullptr || program->len == 0 || program->len > BPF_MAXINSNS)
    return sys(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, program);
  constexpr Test kHasCookie{5, kSeccompCookie};
  const uintptr_t path = addressOf(&kEmptyPath);
  Filter prefix;
  prefix.rule(SYS_statx, kAllow,
              {kHasCookie,
               {1, static_cast<uint32_t>(path)},
               {1, static_cast<uint32_t>(path >> 32), ~0U, BPF_JEQ, true}});
  prefix.rule(SYS_fstatfs, kAllow, {kHasCookie});
  prefix.rule(SYS_fcntl, kAllow, {{1, F_GETFL}});
  prefix.rule(SYS_mmap, kAllow, {{2, PROT_READ | PROT_WRITE}, {3, kBounceMapping}});
  prefix.rule(SYS_madvise, kAllow, {kHasCookie, {2, MADV_WIPEONFORK}});
  prefix.rule(SYS_munmap, kAllow, {kHasCookie});

  constexpr size_t kRoom = sizeof(sock_filter) * 2 * BPF_MAXINSNS;
  const long mapped = sys(SYS_mmap, 0, kRoom, PROT_READ | PROT_WRITE, kBounceMapping, -1, 0);
  if (mapped < 0) return mapped;
  auto* const steps = pointerAt<sock_filter>(mapped);
  const sock_filter* end = std::copy_n(program->filter, program->len, prefix.copyAsPrefix(steps));
  const sock_fprog whole{static_cast<uint16_t>(end - steps), steps};
  const long result = sys(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &whole);
  sysWithCookie(SYS_munmap, mapped, kRoom);
  return result;
}

void confinePager() {
  Filter filter(SECCOMP_RET_KILL_PROCESS);
  filter.rule(SYS_ioctl, kAllow, {{1, UFFDIO << 8, 0xff00}});
  filter.rule(SYS_mmap, kAllow, {hasBit(3, MAP_ANONYMOUS)});
  for (const uint32_t call :
       {SYS_read, SYS_write, SYS_writev, SYS_close, SYS_ppoll, SYS_futex, SYS_sched_yield, SYS_clock_gettime,
        SYS_madvise, SYS_mremap, SYS_mprotect, SYS_pkey_mprotect, SYS_mincore, SYS_mlock2, SYS_munlock,
        SYS_restart_syscall, SYS_exit_group})
    filter.rule(call, kAllow);
  filter.install(SECCOMP_RET_KILL_PROCESS);
}

void confineSentinel(int process) {
  Filter filter(SECCOMP_RET_KILL_PROCESS);
  filter.rule(SYS_pidfd_getfd, kAllow, {{0, static_cast<uint32_t>(process)}, {1, STDERR_FILENO}});
  for (const uint32_t call : {SYS_read, SYS_writev, SYS_fstat, SYS_close, SYS_futex, SYS_exit_group})
    filter.rule(call, kAllow);
  filter.install(SECCOMP_RET_KILL_PROCESS);
}

}  // namespace pxc::shield
