#include <sched.h>
#include <spawn.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string>
#include <vector>

#include "tests/shield/subject/area.h"

namespace pxc::subject {
namespace {

// Each generation rewrites a part before it forks, so the last one has pages sealed by every ancestor.
bool holdsInDescendants(Area area) {
  return holdsInChild([&] {
    for (size_t generation = 0; generation < kManyPages / 8; ++generation) {
      area.part(8 * generation, 4).fill(100 + 8 * generation);
      if (const pid_t child = fork(); child != 0) return statusOfChild(child) == 0;
    }
    return area.holds(100);
  });
}

}  // namespace

TEST_SUITE_BEGIN("process");

TEST_CASE("after fork, neither sees the other's writes") {
  const Area area = Area::filled(100);
  std::array<int, 2> written{};
  REQUIRE(pipe(written.data()) == 0);
  const pid_t child = startChild([&] {
    char word = 0;
    if (read(written[0], &word, 1) != 1 || !area.holds(100)) return false;
    area.fill(500);
    return area.holds(500);
  });
  area.fill(300);
  touchOtherPages();
  REQUIRE(write(written[1], "!", 1) == 1);
  CHECK(statusOfChild(child) == 0);
  CHECK(area.holds(300));
}

TEST_CASE("a descendant has the pages of all its ancestors") { CHECK(holdsInDescendants(Area::filled(100))); }

TEST_CASE("a child outlives its parent") {
  std::array<int, 2> verdict{};
  REQUIRE(pipe(verdict.data()) == 0);
  CHECK(holdsInChild([&] {
    const Area area = Area::filled(100);
    return startChild([&, parent = getpid()] {
             while (getppid() == parent) usleep(1000);
             usleep(200'000);
             return write(verdict[1], area.holds(100) ? "y" : "n", 1) == 1;
           }) > 0;
  }));
  close(verdict[1]);
  char word = 0;
  CHECK(read(verdict[0], &word, 1) == 1);
  CHECK(word == 'y');
}

TEST_CASE("the other ways to fork") {
  static Area area;
  area = Area::filled(100);
  const auto check = [](void* /*unused*/) { return area.holds(100) ? 42 : 1; };
  const auto statusAfter = [&](long child) {
    if (child == 0) _exit(check(nullptr));
    return statusOfChild(static_cast<pid_t>(child));
  };
  CHECK(statusAfter(syscall(SYS_fork)) == 42);
  CHECK(statusAfter(syscall(SYS_clone, SIGCHLD, nullptr, nullptr, nullptr, nullptr)) == 42);
  uint64_t* const stackTop = Area::map(16).part(16, 0).words;
  CHECK(statusOfChild(clone(check, stackTop, SIGCHLD, nullptr)) == 42);
  CHECK(statusOfChild(clone(check, stackTop, CLONE_VM | CLONE_VFORK | SIGCHLD, nullptr)) == 42);
}

TEST_CASE("advice about fork is followed") {
  const Area wiped = Area::filled(100);
  const Area leftOut = Area::filled(300);
  REQUIRE(madvise(wiped.words, wiped.size(), MADV_WIPEONFORK) == 0);
  REQUIRE(madvise(leftOut.words, leftOut.size(), MADV_DONTFORK) == 0);
  CHECK(holdsInChild([&] { return wiped.holds(0); }));
  CHECK(statusOfChild(startChild([&] { return leftOut.holds(300); })) == 128 + SIGSEGV);
  REQUIRE(madvise(wiped.words, wiped.size(), MADV_KEEPONFORK) == 0);
  REQUIRE(madvise(leftOut.words, leftOut.size(), MADV_DOFORK) == 0);
  CHECK(holdsInChild([&] { return wiped.holds(100) && leftOut.holds(300); }));
}

TEST_CASE("a shared mapping stays shared") {
  const Area area = Area::map(kManyPages, MAP_SHARED | MAP_ANONYMOUS);
  CHECK(holdsInChild([&] { return area.fill(100), true; }));
  CHECK(area.holds(100));
}

TEST_CASE("exec takes its arguments from the heap, and one that fails loses nothing") {
  const Area area = Area::filled(100);
  std::vector<std::string> words = {"sh", "-c", "test ${#0} = 100000 && exit 42", std::string(100'000, 'x')};
  const std::vector<char*> arguments = {words[0].data(), words[1].data(), words[2].data(), words[3].data(),
                                        nullptr};
  touchOtherPages();
  CHECK(statusOfChild(startChild([&] { return execv("/bin/sh", arguments.data()) == 0; })) == 42);
  pid_t spawned = 0;
  CHECK(posix_spawnp(&spawned, "sh", nullptr, nullptr, arguments.data(), environ) == 0);
  CHECK(statusOfChild(spawned) == 42);
  CHECK(execv("/nonexistent", arguments.data()) == -1);
  CHECK(errno == ENOENT);
  CHECK(area.holds(100));
}

TEST_CASE("a program may close every descriptor") {
  const Area area = Area::filled(100);
  CHECK(holdsInChild([&] {
    if (close_range(0, ~0U, 0) != 0) return false;
    touchOtherPages();
    return area.holds(100) && holdsInChild([&] { return area.holds(100) && dup(0) == -1; });
  }));
}

TEST_CASE("a program has no child but its own") {
  CHECK(holdsInChild([] { return waitpid(-1, nullptr, __WALL | WNOHANG) == -1 && errno == ECHILD; }));
}

TEST_CASE("a program may lock all its memory") {
  const Area before = Area::filled(100);
  CHECK(holdsInChild([&] {
    if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0) return geteuid() != 0 && (errno == ENOMEM || errno == EPERM);
    const Area after = Area::filled(300);
    touchOtherPages();
    return before.holds(100) && after.holds(300);
  }));
}

TEST_SUITE_END();

}  // namespace pxc::subject
