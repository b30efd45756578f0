// The kernel reads and writes the program's pages, in system calls and for signals.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "tests/shield/subject/area.h"

namespace pxc::subject {
namespace {

Area handlersArea;
std::atomic<int> handled;
std::atomic<int> handledIntact;

void checkHandlersArea(int /*signal*/) {
  handledIntact += handlersArea.part(handled % kManyPages, 1).holds(100 + handled % kManyPages) ? 1 : 0;
  ++handled;
}

void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

// NOLINTNEXTLINE(misc-no-recursion): the stack is to grow
bool holdsAtDepth(uint64_t depth) {
  std::array<uint64_t, kPageWords> frame;
  const Area area{frame.data(), 1};
  area.fill(depth);
  asm volatile("" : : "r"(frame.data()) : "memory");
  return depth == 0 || (holdsAtDepth(depth - 1) && area.holds(depth));
}

}  // namespace

TEST_SUITE_BEGIN("kernel");

TEST_CASE("read and write reach pages that are out of use") {
  const Area from = Area::filled(100);
  const Area used = Area::filled(300);
  const Area untouched = Area::map(kManyPages);
  const auto size = static_cast<ssize_t>(from.size());
  const int file = memfd_create("copy", 0);
  touchOtherPages();
  CHECK(write(file, from.words, size) == size);
  for (const Area& to : {used, untouched}) {
    CHECK(pread(file, to.words, size, 0) == size);
    CHECK(to.holds(100));
  }
}

TEST_CASE("process_vm_readv gives the right bytes, or is refused") {
  const Area from = Area::filled(100);
  const Area to = Area::map(from.pages);
  const iovec local{to.words, to.size()};
  const iovec remote{from.words, from.size()};
  const ssize_t copied = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
  CHECK((copied < 0 ? errno == ENOSYS : to.holds(100)));
}

TEST_CASE("a sealed mapping keeps its bytes, or the seal is refused") {
  constexpr long kMseal = 462;
  CHECK(holdsInChild([] {
    const Area area = Area::filled(100);
    mprotect(area.words, area.size(), PROT_READ);
    if (syscall(kMseal, area.words, area.size(), 0) != 0 && errno != ENOSYS && errno != EPERM) return false;
    touchOtherPages();
    return area.holds(100);
  }));
}

TEST_CASE("a call that blocks writes to its pages later") {
  const Area from = Area::filled(100);
  const Area to = Area::filled(300);
  std::array<int, 2> ends{};
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  std::thread receiver([&] { recv(ends[0], to.words, to.size(), MSG_WAITALL); });
  touchOtherPages();
  CHECK(send(ends[1], from.words, from.size(), 0) == from.size());
  receiver.join();
  CHECK(to.holds(100));
}

TEST_CASE("a thread that waits in read can be cancelled, and is unwound") {
  static std::array<int, 2> ends{};
  static std::atomic<int> unwound;
  struct Frame {
    ~Frame() { ++unwound; }
  };
  REQUIRE(pipe(ends.data()) == 0);
  unwound = 0;
  for (const useconds_t delay : {0, 200'000}) {
    pthread_t thread{};
    const auto wait = [](void* /*argument*/) -> void* {
      const Frame frame;
      char byte = 0;
      return read(ends[0], &byte, 1) < 0 ? &ends : nullptr;
    };
    REQUIRE(pthread_create(&thread, nullptr, wait, nullptr) == 0);
    usleep(delay);
    void* result = nullptr;
    CHECK((pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED));
  }
  CHECK(unwound == 2);
}

TEST_CASE("handlers run in the middle of faults, mappings and forks") {
  handlersArea = Area::filled(100);
  handled = handledIntact = 0;
  const Area otherStack = Area::map(16);
  const stack_t stack{.ss_sp = otherStack.words, .ss_size = otherStack.size()};
  REQUIRE(sigaltstack(&stack, nullptr) == 0);
  SUBCASE("on the thread's stack") { handle(SIGALRM, checkHandlersArea, SA_RESTART); }
  SUBCASE("on a stack of their own") { handle(SIGALRM, checkHandlersArea, SA_RESTART | SA_ONSTACK); }

  const itimerval often{{0, 5000}, {0, 5000}};
  const itimerval never{};
  setitimer(ITIMER_REAL, &often, nullptr);
  bool isIntact = true;
  while (handled < 100) {
    const Area area = Area::filled(300);
    isIntact = isIntact && holdsInChild([&] { return area.holds(300); }) && area.holds(300);
    munmap(area.words, area.size());
  }
  setitimer(ITIMER_REAL, &never, nullptr);
  CHECK(isIntact);
  CHECK(handledIntact == handled);
}

TEST_CASE("a handler fixes a protection fault") {
  CHECK(holdsInChild([] {
    handlersArea = Area::filled(100);
    mprotect(handlersArea.words, handlersArea.size(), PROT_NONE);
    touchOtherPages();
    handle(
        SIGSEGV, [](int /*signal*/) { mprotect(handlersArea.words, handlersArea.size(), PROT_READ); }, 0);
    return handlersArea.holds(100);
  }));
}

TEST_CASE("a filter of the program's own allows its writes, and still refuses what it should") {
  std::array<sock_filter, 5> steps = {{{BPF_LD | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                       {BPF_JMP | BPF_JEQ, 2, 0, SYS_write},
                                       {BPF_JMP | BPF_JEQ, 1, 0, SYS_exit_group},
                                       {BPF_RET, 0, 0, SECCOMP_RET_KILL_PROCESS},
                                       {BPF_RET, 0, 0, SECCOMP_RET_ALLOW}}};
  const sock_fprog program{steps.size(), steps.data()};
  const int file = memfd_create("written", 0);
  for (const bool byPrctl : {true, false}) {
    const auto confine = [&] {
      return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
             (byPrctl ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)
                      : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0L, &program)) == 0;
    };
    CHECK(holdsInChild([&] { return confine() && write(file, "x", 1) == 1; }));
    CHECK(statusOfChild(startChild([&] {
            return confine() && syscall(SYS_statx, file, "/", 0L, 0L, 0L, 0L) == 0;
          })) == 128 + SIGSYS);
  }
  close(file);
}

TEST_CASE("a stack grows, and one that overflows ends the program") {
  CHECK(holdsAtDepth(500));
  CHECK(holdsInChild([] { return holdsAtDepth(700); }));
  CHECK(statusOfChild(startChild([] { return holdsAtDepth(1'000'000); })) == 128 + SIGSEGV);
}

TEST_SUITE_END();

}  // namespace pxc::subject
