// Unit tests of the pager's components, run in this process.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <random>

#include "base/file.h"
#include "shield/pager/evictor.h"
#include "shield/pager/page_table.h"
#include "shield/pager/regions.h"
#include "tests/shield/shielding_vault.h"

namespace pxc::test {
namespace {

using shield::Range;

Range randomRange(std::mt19937& random, uintptr_t pages, uintptr_t longest) {
  const uintptr_t first = random() % pages;
  return {first * kPageSize, std::min(pages, first + 1 + random() % longest) * kPageSize};
}

std::map<uintptr_t, uint32_t> flagsOfPagesIn(const shield::Regions& regions) {
  std::map<uintptr_t, uint32_t> forkFlags;
  for (const shield::Region& region : regions) {
    for (uintptr_t page = region.range.begin; page != region.range.end; page += kPageSize)
      REQUIRE(forkFlags.emplace(page, region.forkFlags).second);
  }
  return forkFlags;
}

}  // namespace

TEST_SUITE_BEGIN("shield/pager");

TEST_CASE("regions agree with a map of single pages") {
  shield::placeArenas();
  shield::Regions regions;
  std::map<uintptr_t, uint32_t> flagsOfPage;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  for (int step = 0; step < 3000; ++step) {
    const Range range = randomRange(random, 64, 12);
    const uint32_t change = random() % 4;
    const uint32_t forkFlag = 1 + random() % 2;
    if (change == 0) regions.add({range, 0});
    if (change == 1) regions.remove(range);
    if (change >= 2) regions.setForkFlag(range, forkFlag, change == 2);
    for (uintptr_t page = range.begin; page != range.end; page += kPageSize) {
      if (change == 0) flagsOfPage[page] = 0;
      if (change == 1) flagsOfPage.erase(page);
      if (change >= 2 && flagsOfPage.contains(page))
        flagsOfPage[page] = (flagsOfPage[page] & ~forkFlag) | (change == 2 ? forkFlag : 0);
    }
    REQUIRE(flagsOfPagesIn(regions) == flagsOfPage);
  }
}

TEST_CASE("the page table agrees with a map") {
  constexpr uintptr_t kPages = 4000;
  shield::placeArenas();
  shield::PageTable table;
  std::map<uintptr_t, uint64_t> versions;
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  for (uint64_t step = 0; step < 20'000; ++step) {
    const Range range = randomRange(random, kPages, 1500);
    const shield::PageRecord* known = table.find(range.begin);
    REQUIRE((known != nullptr) == versions.contains(range.begin));
    if (known != nullptr) REQUIRE(known->version == versions[range.begin]);
    if (step % 20 != 0) {
      table.insert(range.begin, {.version = step, .state = shield::PageState::Sealed});
      versions[range.begin] = step;
      continue;
    }
    table.eraseEach(range, [&](uintptr_t page, const shield::PageRecord& record) {
      REQUIRE((range.contains(page) && versions.at(page) == record.version));
      versions.erase(page);
    });
    REQUIRE(versions.lower_bound(range.begin) == versions.lower_bound(range.end));
  }
}

TEST_SUITE_END();

// A pipe holds a reference to the physical frame, and so shows what the kernel would get back.
TEST_CASE("an evicted page's frame is wiped" * doctest::test_suite("shield/pager:evictor")) {
  needUserfault();
  shield::placeArenas();
  shield::Userfault userfault;
  userfault.open();
  shield::Evictor evictor(userfault);
  evictor.start(!evictsByWriteProtection());
  CHECK(evictor.seesPinnedPages() == !evictsByWriteProtection());

  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const Bytes text = randomBytes(kPageSize, 1);
  for (const int protection : {PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE}) {
    void* page = mmap(nullptr, kPageSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const Range range = Range::around(shield::addressOf(page), 1);
    REQUIRE(userfault.registerRange(range) == 0);
    REQUIRE(userfault.fill(range, text.data()) == kPageSize);
    const iovec frame{page, kPageSize};
    for (int i = 0; i < 2; ++i) REQUIRE(vmsplice(ends[1], &frame, 1, 0) == kPageSize);
    REQUIRE(mprotect(page, kPageSize, protection) == 0);

    Bytes seen(kPageSize);
    REQUIRE(read(ends[0], seen.data(), kPageSize) == kPageSize);
    CHECK(seen == text);
    alignas(kPageSize) std::array<uint8_t, kPageSize> copy{};
    CHECK(evictor.evict(range.begin, copy.data()) == shield::Eviction::Taken);
    CHECK(std::ranges::equal(copy, text));
    REQUIRE(read(ends[0], seen.data(), kPageSize) == kPageSize);
    CHECK(seen == Bytes(kPageSize));
    uint8_t isPresent = 1;
    CHECK(mincore(page, kPageSize, &isPresent) == 0);
    CHECK(isPresent == 0);
    // Fill the scratch pages, as a debugger's read can.
    const Range scratch = Range::around(startOf(shield::Arena::Scratch), size_t{64} * kPageSize);
    for (uintptr_t place = scratch.begin; place != scratch.end; place += kPageSize)
      userfault.fill(Range::around(place, 1), seen.data());
  }
}

}  // namespace pxc::test
