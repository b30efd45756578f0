#include "shield/hooks/replacements.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <csignal>

#include "shield/common/system_call.h"
#include "shield/hooks/exec.h"
#include "shield/hooks/file_io.h"
#include "shield/hooks/fork.h"
#include "shield/hooks/libc.h"
#include "shield/hooks/lock.h"
#include "shield/hooks/memory.h"
#include "shield/hooks/process.h"
#include "shield/pager/filters.h"

extern "C" void* __curbrk;  // NOLINT(bugprone-reserved-identifier): sbrk's record of the break

namespace pxc::shield {
namespace {

using libc::resultOf;
using StringArray = char* const*;

long newMmap(uintptr_t address, size_t size, int protection, int flags, int file, long offset) {
  const bool isThreadStack = (flags & MAP_STACK) != 0 && (flags & MAP_TYPE) == MAP_PRIVATE &&
                             libc::holdsCodeAt(__builtin_return_address(0));
  return resultOf(isThreadStack ? mapThreadStack(address, size, protection, flags)
                                : mapMemory(address, size, protection, flags, file, offset));
}

long newMunmap(uintptr_t address, size_t size) { return resultOf(unmapMemory(address, size)); }

long newMremap(uintptr_t address, size_t oldSize, size_t size, int flags, uintptr_t to) {
  return resultOf(remapMemory(address, oldSize, size, flags, (flags & MREMAP_FIXED) != 0 ? to : 0));
}

long newMadvise(uintptr_t address, size_t size, int advice) {
  return resultOf(adviseOnMemory(address, size, advice));
}

long newMlock2(uintptr_t address, size_t size, int flags) {
  return resultOf(lockMemory(address, size, flags));
}

long newMlock(uintptr_t address, size_t size) { return newMlock2(address, size, 0); }

long newMlockall(int flags) { return resultOf(lockAllMemory(flags)); }

long newBrk(uintptr_t address) {
  __curbrk = pointerAt(moveBreak(address));
  return resultOf(addressOf(__curbrk) < address ? -ENOMEM : 0);
}

long newFork() { return resultOf(forkShielded(SIGCHLD)); }

long newExecveat(int folder, const char* path, StringArray arguments, StringArray environment, int flags) {
  return resultOf(execShielded(folder, path, arguments, environment, flags));
}

long newExecve(const char* path, StringArray arguments, StringArray environment) {
  return newExecveat(AT_FDCWD, path, arguments, environment, 0);
}

long newFexecve(int file, StringArray arguments, StringArray environment) {
  return file < 0 ? resultOf(-EINVAL) : newExecveat(file, "", arguments, environment, AT_EMPTY_PATH);
}

// The kernel ignores the arguments that a call does not have.
template <long kNumber, Cancellation kCancellation = Cancellation::Honoured>
long newScalarIo(int file, long buffer, long size, long offset) {
  return resultOf(doFileIo(kCancellation, kNumber, file, buffer, size, offset));
}

template <long kNumber>
long newVectoredIo(int file, long parts, int count, long offset, int flags) {
  return resultOf(doFileIo(Cancellation::Honoured, kNumber, file, parts, count, offset, flags));
}

long newPrctl(int option, long a, long b, long c, long d) {
  const bool installsFilter = option == PR_SET_SECCOMP && static_cast<int>(a) == SECCOMP_MODE_FILTER;
  return resultOf(installsFilter ? installProgramFilter(0, pointerAt<sock_fprog>(b))
                                 : sys(SYS_prctl, option, a, b, c, d));
}

// Reports the statistics before exit, so that they precede the next command's output. A vfork child has none
// of its own.
void newExit(int status) {
  if (sys(SYS_getpid) == process().id) MappingLock().ask({Command::ReportStatistics});
  sys(SYS_exit_group, status);
}

long newSyscall(long number, long a, long b, long c, long d, long e, long f) {
  // The upper half of an int that was passed as a variadic argument is undefined.
  const auto narrow = [](long word) { return static_cast<int>(word); };
  const auto words = [](long word) { return pointerAt<char* const>(word); };
  if (isFileIo(narrow(number)))
    return resultOf(doFileIo(Cancellation::Ignored, narrow(number), narrow(a), b, c, d, narrow(f)));
  switch (narrow(number)) {
    case SYS_io_submit:
      return resultOf(submitAsynchronousIo(a, b, pointerAt<iocb* const>(c)));
    case SYS_mmap:
      return resultOf(mapMemory(a, b, narrow(c), narrow(d), e, f));
    case SYS_munmap:
      return newMunmap(a, b);
    case SYS_mremap:
      return newMremap(a, b, c, narrow(d), e);
    case SYS_madvise:
      return newMadvise(a, b, narrow(c));
    case SYS_mlock:
      return newMlock(a, b);
    case SYS_mlock2:
      return newMlock2(a, b, narrow(c));
    case SYS_mlockall:
      return newMlockall(narrow(a));
    case SYS_brk:
      return static_cast<long>(moveBreak(a));
    case SYS_fork:
      return newFork();
    case SYS_execve:
      return newExecve(pointerAt<char>(a), words(b), words(c));
    case SYS_execveat:
      return newExecveat(narrow(a), pointerAt<char>(b), words(c), words(d), narrow(e));
    case SYS_prctl:
      return newPrctl(narrow(a), b, c, d, e);
    case SYS_seccomp:
      return resultOf(narrow(a) == SECCOMP_SET_MODE_FILTER ? installProgramFilter(b, pointerAt<sock_fprog>(c))
                                                           : sys(number, a, b, c));
    case SYS_clone:
      if ((narrow(a) & ~CSIGNAL) == 0 && b == 0) return resultOf(forkShielded(narrow(a)));
      [[fallthrough]];
    default:
      return resultOf(sys(number, a, b, c, d, e, f));
  }
}

}  // namespace

void replaceLibcFunctions() {
  libc::applyPatches({{"mmap", newMmap},
                      {"munmap", newMunmap},
                      {"mremap", newMremap},
                      {"madvise", newMadvise},
                      {"mlock", newMlock},
                      {"mlock2", newMlock2},
                      {"mlockall", newMlockall},
                      {"brk", newBrk},
                      {"_Fork", newFork},
                      {"execve", newExecve},
                      {"execveat", newExecveat},
                      {"fexecve", newFexecve},
                      {"prctl", newPrctl},
                      {"syscall", newSyscall}});
  libc::applyPatches({{"read", newScalarIo<SYS_read>},
                      {"write", newScalarIo<SYS_write>},
                      {"pread64", newScalarIo<SYS_pread64>},
                      {"pwrite64", newScalarIo<SYS_pwrite64>},
                      {"__read_nocancel", newScalarIo<SYS_read, Cancellation::Ignored>},
                      {"__write_nocancel", newScalarIo<SYS_write, Cancellation::Ignored>},
                      {"__pread64_nocancel", newScalarIo<SYS_pread64, Cancellation::Ignored>},
                      {"readv", newVectoredIo<SYS_readv>},
                      {"writev", newVectoredIo<SYS_writev>},
                      {"preadv", newVectoredIo<SYS_preadv>},
                      {"pwritev", newVectoredIo<SYS_pwritev>},
                      {"preadv2", newVectoredIo<SYS_preadv2>},
                      {"pwritev2", newVectoredIo<SYS_pwritev2>}});
  if (process().settings.printsStatistics) libc::applyPatches({{"_exit", newExit}});
}

}  // namespace pxc::shield
