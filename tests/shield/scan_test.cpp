#include <sys/ptrace.h>
#include <sys/wait.h>

#include <set>
#include <thread>

#include "tests/shield/holder.h"
#include "tests/shield/page_client.h"

namespace pxc::test {
namespace {

constexpr size_t kPagesIn64MiB = 64 * kMiB / kPageSize;

}  // namespace

TEST_SUITE_BEGIN("shield/scan");

TEST_CASE_FIXTURE(ShieldingVault,
                  "a marker is in no more pages than the window holds, and in none once idle") {
  for (const auto& [place, pages] : {std::pair("heap", kPagesIn64MiB),
                                     {"mapping", kPagesIn64MiB},
                                     {"dev-zero", 512},
                                     {"locked-grown", 512},
                                     {"locked-moved", 512},
                                     {"stack", 1024},
                                     {"thread-stack", 1024}}) {
    const std::string command = fmt::format("marker-holder {} {}", place, pages);
    INFO(command);
    CHECK(Holder(*this, command).markedPages() >= pages);

    for (const size_t window : {4, 32}) {
      const Holder busy(*this, shielded(command, fmt::format("--window {} --idle 3600", window)));
      const size_t marked = busy.markedPages() + countMarkedPages(daemon().id());
      CHECK(marked <= window);
      if (window == 32) CHECK(marked > 0);
    }

    const Holder idle(*this, shielded(command, "--idle 0.2"));
    CHECK(idle.sendSignal(SIGUSR1) == "intact\n");
    std::this_thread::sleep_for(std::chrono::seconds(1));
    CHECK(idle.markedPages() == 0);
    CHECK(countMarkedPages(daemon().id()) == 0);
    CHECK(idle.sendSignal(SIGUSR1) == "intact\n");
  }
}

// Ciphertext is left in the engine's slot, so finding it shows that a scan would find plaintext there.
TEST_CASE_FIXTURE(ShieldingVault,
                  "a scan of the daemon reaches the engine's slots, which keep no plaintext") {
  PageClient client(*this);
  REQUIRE(client.enrol() == PXC_OK);
  const auto pagesBesideRingWith = [&](ByteView page) {
    client.wipeRing();
    return countPagesWith(daemon().id(), page.subspan(kPageSize / 2, 16));
  };
  const Bytes text = randomBytes(kPageSize, 1);

  const SealedPage sealed = client.seal(text);
  CHECK(pagesBesideRingWith(sealed.text) > 0);
  CHECK(pagesBesideRingWith(text) == 0);

  REQUIRE(client.open(sealed) == PXC_OK);
  REQUIRE(client.page() == text);
  CHECK(eventually([&] { return pagesBesideRingWith(text) == 0; }));
}

TEST_CASE_FIXTURE(ShieldingVault, "--no-stack leaves the stacks in the clear, and no more") {
  const auto markedIn = [&](const std::string& place) {
    return Holder(*this, shielded("marker-holder " + place + " 512", "--window 8 --no-stack")).markedPages();
  };
  CHECK(markedIn("stack") >= 512);
  CHECK(markedIn("thread-stack") >= 512);
  CHECK(markedIn("heap") < 16);
}

TEST_CASE_FIXTURE(ShieldingVault, "a program stays shielded through exec, whatever its environment") {
  const std::string holder = fmt::format("'{}/marker-holder' heap 512", testsFolder().native());
  for (const char* through :
       {"env -i", "env -u LD_PRELOAD", "env LD_PRELOAD=libm.so.6", "sh -c 'exec \"$@\"' sh"}) {
    INFO(std::string(through));
    CHECK(Holder(*this, shielded(fmt::format("{} {}", through, holder), "--window 8")).markedPages() <= 8);
  }
}

TEST_CASE_FIXTURE(ShieldingVault, "the same page is never sealed to the same ciphertext") {
  constexpr size_t kPages = 256;
  const Holder holder(*this,
                      shielded(fmt::format("marker-holder mapping {}", kPages), "--window 4 --idle 0.05"));
  std::set<Bytes> ciphertexts;
  for (int round = 1; round <= 2; ++round) {
    CHECK(holder.sendSignal(SIGUSR1) == "intact\n");
    REQUIRE(eventually([&] { return holder.markedPages() == 0; }));
    const Bytes frames = holder.read(shield::Arena::Frames, kPages * kPageSize);
    for (auto frame = frames.begin(); frame != frames.end(); frame += kPageSize)
      ciphertexts.emplace(frame, frame + kPageSize);
  }
  // The other frames may hold pages from the program's start-up, which it has not used since.
  CHECK(ciphertexts.size() > 2 * kPages - 64);
}

// Evicting a page wipes it, as pager_test.cpp shows.
TEST_CASE_FIXTURE(ShieldingVault, "clear pages are evicted before they are freed") {
  const Holder holder(*this, shielded("marker-holder mapping 100", "--window 1000 --idle 3600"));
  const uint64_t before = metric("sealed_pages_total");
  CHECK(holder.sendSignal(SIGUSR2) == "unmapped\n");
  CHECK(metric("sealed_pages_total") - before == 100);
}

TEST_CASE_FIXTURE(ShieldingVault, "the window is wiped when the program is killed") {
  Holder holder(*this, shielded("marker-holder heap 100", "--window 1000 --idle 3600"));
  const pid_t pager = holder.pager();
  CHECK(countMarkedPages(pager) >= 100);
  if (ptrace(PTRACE_SEIZE, pager, nullptr, PTRACE_O_TRACEEXIT) != 0) skipSuite("this user may not trace");
  kill(holder.id(), SIGKILL);
  int status = 0;
  REQUIRE(waitpid(pager, &status, __WALL) == pager);
  REQUIRE((status >> 16) == PTRACE_EVENT_EXIT);
  CHECK(countMarkedPages(pager) == 0);
  ptrace(PTRACE_DETACH, pager, nullptr, nullptr);
  CHECK(holder.wait().status == 128 + SIGKILL);
}

TEST_SUITE_END();

}  // namespace pxc::test
