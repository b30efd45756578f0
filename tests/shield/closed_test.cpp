// When the shield cannot go on, the program stops, and never reads anything but its own data.
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <algorithm>

#include "tests/shield/holder.h"

namespace pxc::test {
namespace {

using shield::Arena;

constexpr size_t kHeldPages = 256;

class HoldingVault : public ShieldingVault {
 public:
  Holder holder{*this,
                shielded(fmt::format("marker-holder mapping {}", kHeldPages), "--window 8 --idle 0.05")};

  void awaitIdle() const {
    REQUIRE(eventually([&] { return holder.markedPages() == 0; }));
    // The stack's pages are sealed after the marker's, so wait until the count stops rising.
    for (uint64_t sealed = 0; std::exchange(sealed, metric("sealed_pages_total")) != sealed;)
      must("sleep 0.2");
  }

  void checkStopped(int status, std::string_view reason) {
    kill(holder.id(), SIGUSR1);
    const Outcome outcome = holder.wait();
    INFO(outcome.output);
    CHECK(outcome.status == status);
    CHECK(outcome.says("pixelcrypt-shield: stopped the program: "));
    CHECK(outcome.says(reason));
    CHECK(!outcome.says("corrupt"));
  }
};

constexpr std::string_view kChanged = "the page has been modified, or is not the latest version";

}  // namespace

TEST_SUITE_BEGIN("shield/closed");

TEST_CASE_FIXTURE(HoldingVault, "a changed page stops the program") {
  awaitIdle();
  Bytes frames = holder.read(Arena::Frames, kHeldPages * kPageSize);
  Bytes seals = holder.read(Arena::Seals, kHeldPages * sizeof(PageSeal));
  constexpr size_t kFrame = kHeldPages / 2;
  SUBCASE("one bit") { frames[kFrame * kPageSize + 1234] ^= 1; }
  SUBCASE("another page, with its seal") {
    std::copy_n(&frames[(kFrame + 1) * kPageSize], kPageSize, &frames[kFrame * kPageSize]);
    std::copy_n(&seals[(kFrame + 1) * sizeof(PageSeal)], sizeof(PageSeal), &seals[kFrame * sizeof(PageSeal)]);
  }
  holder.write(Arena::Frames, frames);
  holder.write(Arena::Seals, seals);
  checkStopped(3, kChanged);
}

TEST_CASE_FIXTURE(HoldingVault, "stale pages stop the program, though they hold the same data") {
  awaitIdle();
  const Bytes frames = holder.read(Arena::Frames, kHeldPages * kPageSize);
  const Bytes seals = holder.read(Arena::Seals, kHeldPages * sizeof(PageSeal));
  holder.write(Arena::Frames, frames);
  holder.write(Arena::Seals, seals);
  REQUIRE(holder.sendSignal(SIGUSR1) == "intact\n");
  awaitIdle();
  holder.write(Arena::Frames, frames);
  holder.write(Arena::Seals, seals);
  checkStopped(3, kChanged);
}

TEST_CASE_FIXTURE(HoldingVault, "a program stops with a message when the daemon dies") {
  SUBCASE("asleep") { awaitIdle(); }
  SUBCASE("waiting for a page") {
    kill(daemon().id(), SIGSTOP);
    kill(holder.id(), SIGUSR1);
    must("sleep 0.2");
  }
  stopDaemon(SIGKILL);
  checkStopped(1, "the vault has gone");
}

TEST_CASE_FIXTURE(HoldingVault, "a program waits for its pager, and stops if that is killed") {
  const pid_t pager = holder.pager();
  CHECK(must(fmt::format("ls -l /proc/{}/fd", pager)).says("userfaultfd"));
  CHECK(!must(fmt::format("ls -l /proc/{}/fd", holder.id())).says("userfaultfd"));
  kill(pager, SIGSTOP);
  kill(holder.id(), SIGUSR1);
  must("sleep 0.2");
  kill(pager, SIGKILL);
  checkStopped(1, "its pager was killed");
}

TEST_CASE_FIXTURE(HoldingVault, "a task that outlives the program and its pager waits, and reads no zeros") {
  kill(std::stoi(holder.sendSignal(SIGURG)), SIGUSR1);
  REQUIRE(eventually([&] { return holder.output().ends_with("intact\n"); }));

  const pid_t sharer = std::stoi(holder.sendSignal(SIGURG));
  awaitIdle();
  kill(holder.pager(), SIGKILL);
  REQUIRE(eventually([&] { return holder.output().ends_with("its pager was killed\n"); }));
  must(fmt::format("sleep 0.3; kill -USR1 {}; sleep 0.5", sharer));
  CHECK(holder.output().ends_with("its pager was killed\n"));
  CHECK(must(fmt::format("grep State /proc/{}/status", sharer)).says("sleep"));
  kill(sharer, SIGKILL);
}

TEST_CASE_FIXTURE(HoldingVault, "a daemon with shielded programs stops only when it is forced") {
  CHECK(metric("shielded_processes") == 1);
  const Outcome refusal = run("pixelcrypt-vault stop");
  CHECK(refusal.status == 1);
  CHECK(refusal.says("1 shielded process depends on this vault"));
  CHECK(refusal.says("'pixelcrypt-vault stop --force'"));
  for (const int signal : {SIGTERM, SIGINT}) {
    const size_t before = daemon().output().size();
    kill(daemon().id(), signal);
    CHECK(eventually([&] { return daemon().output().find("not stopping", before) != std::string::npos; }));
  }
  CHECK(holder.sendSignal(SIGUSR1) == "intact\n");

  must("pixelcrypt-vault stop --force");
  CHECK(daemon().wait().status == 0);
  checkStopped(1, "the vault has gone");
}

TEST_CASE_FIXTURE(ShieldingVault,
                  "with --stop-timeout, SIGTERM waits that long for shielded programs, and no longer") {
  for (const bool endsInTime : {true, false}) {
    stopDaemon();
    startDaemon(endsInTime ? "--stop-timeout 600" : "--stop-timeout 1");
    Holder holder(*this, shielded("marker-holder heap 256", "--window 8"));
    kill(daemon().id(), SIGTERM);
    REQUIRE(eventually([&] { return daemon().output().find("stopping within") != std::string::npos; }));
    if (endsInTime) {
      CHECK(holder.sendSignal(SIGUSR1) == "intact\n");
      kill(holder.id(), SIGKILL);
    }
    CHECK(daemon().wait().status == 0);
    CHECK(holder.wait().says("the vault has gone") != endsInTime);
    startDaemon();
  }
}

TEST_CASE_FIXTURE(ShieldingVault,
                  "a shielded program outlasts a daemon that stands still past its watchdog") {
  stopDaemon();
  startDaemon("--watchdog 1");
  const Holder holder(*this, shielded("marker-holder heap 256", "--window 8"));
  must(fmt::format("kill -STOP {0}; sleep 3; kill -CONT {0}", daemon().id()));
  CHECK(holder.sendSignal(SIGUSR1) == "intact\n");
}

TEST_CASE_FIXTURE(HoldingVault, "a daemon stops once its shielded programs have ended") {
  kill(holder.id(), SIGKILL);
  holder.wait();
  must("pixelcrypt-vault stop");
  CHECK(daemon().wait().status == 0);
}

TEST_CASE_FIXTURE(ShieldingVault, "a child stops if a debugger reads it before it is shielded") {
  const Holder holder(*this, shielded("marker-holder stack 256", "--window 8"));
  CHECK(holder.sendSignal(SIGHUP) == "intact\n");
  if (ptrace(PTRACE_SEIZE, holder.id(), nullptr, PTRACE_O_TRACEFORK) != 0)
    skipSuite("this user may not trace");
  const std::string said = holder.sendSignal(SIGHUP, [&] {
    // The first child's SIGCHLD may come first.
    for (int status = 0; waitpid(holder.id(), &status, 0) > 0 && status >> 16 != PTRACE_EVENT_FORK;)
      ptrace(PTRACE_CONT, holder.id(), nullptr, nullptr);
    unsigned long child = 0;
    REQUIRE(ptrace(PTRACE_GETEVENTMSG, holder.id(), nullptr, &child) == 0);
    REQUIRE(waitpid(static_cast<pid_t>(child), nullptr, __WALL) == child);
    CHECK(countMarkedPages(static_cast<pid_t>(child)) == 0);
    for (const pid_t traced : {static_cast<pid_t>(child), holder.id()})
      ptrace(PTRACE_DETACH, traced, nullptr, nullptr);
  });
  CHECK(said.find("the program's memory was read in the middle of a fork") != std::string::npos);
  CHECK(holder.sendSignal(SIGUSR1) == "intact\n");
}

TEST_SUITE_END();

}  // namespace pxc::test
