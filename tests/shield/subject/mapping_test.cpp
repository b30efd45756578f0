#include <sys/syscall.h>

#include <csignal>
#include <cstdlib>
#include <random>
#include <utility>
#include <vector>

#include "tests/shield/subject/area.h"

namespace pxc::subject {
namespace {

Area remapped(Area from, size_t pages, int flags, void* to = nullptr) {
  void* memory = mremap(from.words, from.size(), pages * kPage, flags, to);
  REQUIRE(memory != MAP_FAILED);
  return {static_cast<uint64_t*>(memory), pages};
}

void replaceWithZeros(Area area) {
  REQUIRE(mmap(area.words, area.size(), kReadWrite, kAnonymous | MAP_FIXED, -1, 0) == area.words);
}

// An area, and the seed that each of its pages must have.
class Model {
 public:
  bool isIntact() const {
    for (size_t page = 0; page < kManyPages; ++page) {
      if (!area_.part(page, 1).holds(seeds_[page])) return false;
    }
    return true;
  }

  void step() {
    const size_t first = random_() % kManyPages;
    const Area part = area_.part(first, 1 + random_() % std::min<size_t>(12, kManyPages - first));
    const std::span seeds = std::span(seeds_).subspan(first, part.pages);
    switch (random_() % 8) {
      case 0:
        REQUIRE(madvise(part.words, part.size(), MADV_DONTNEED) == 0);
        std::ranges::fill(seeds, 0);
        return;
      case 1:
        replaceWithZeros(part);
        std::ranges::fill(seeds, 0);
        return;
      case 2:
        return movePage(first, random_() % kManyPages);
      case 3:
        REQUIRE(mprotect(part.words, part.size(), random_() % 2 == 0 ? PROT_NONE : PROT_READ) == 0);
        Area::filled(1, 16).fill(2);
        REQUIRE(mprotect(part.words, part.size(), kReadWrite) == 0);
        return;
      case 4:
        REQUIRE(area_.part(first, 1).holds(seeds[0]));
        return;
      default:
        part.fill(nextSeed_);
        for (uint64_t& seed : seeds) seed = nextSeed_++;
    }
  }

 private:
  void movePage(size_t from, size_t to) {
    if (from == to) return;
    remapped(area_.part(from, 1), 1, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
             area_.part(to, 1).words);
    seeds_[to] = std::exchange(seeds_[from], 0);
  }

  Area area_ = Area::map(kManyPages);
  std::vector<uint64_t> seeds_ = std::vector<uint64_t>(kManyPages);
  uint64_t nextSeed_ = 1;
  std::mt19937 random_{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
};

}  // namespace

TEST_SUITE_BEGIN("mapping");

TEST_CASE("mremap keeps the contents, and what it adds is zeros") {
  const Area first = Area::filled(100, 2 * kManyPages);
  const Area shrunk = remapped(first, kManyPages, 0);
  const Area grown = remapped(shrunk, 2 * kManyPages, 0);
  CHECK(grown.words == first.words);
  CHECK(grown.part(kManyPages, kManyPages).holds(0));

  // The rest of the mapping is in the way.
  const Area moved = remapped(shrunk, 3 * kManyPages, MREMAP_MAYMOVE);
  CHECK(moved.words != first.words);
  CHECK(moved.part(kManyPages, 2 * kManyPages).holds(0));

  const Area target = Area::filled(500);
  remapped(moved.part(0, kManyPages), kManyPages, MREMAP_MAYMOVE | MREMAP_FIXED, target.words);
  CHECK(target.holds(100));
  CHECK(holdsInChild([&] { return target.holds(100); }));
}

TEST_CASE("an mremap that fails loses nothing") {
  const Area area = Area::filled(100);
  CHECK(mremap(area.words, kPage, 2 * kPage, 0) == MAP_FAILED);
  CHECK(mremap(area.words, area.size(), size_t{1} << 60, MREMAP_MAYMOVE) == MAP_FAILED);
  CHECK(mremap(area.words, kPage, kPage, MREMAP_FIXED, area.part(1, 1).words) == MAP_FAILED);
  CHECK(mremap(area.words + 1, kPage, kPage, 0) == MAP_FAILED);
  CHECK(area.holds(100));
}

TEST_CASE("realloc keeps a large block") {
  Area block{static_cast<uint64_t*>(std::malloc(kManyPages * kPage)), kManyPages};
  block.fill(100);
  for (size_t pages = 2 * kManyPages; pages <= 64 * kManyPages; pages *= 2) {
    void* moved = std::realloc(block.words, pages * kPage);
    REQUIRE(moved != nullptr);
    block.words = static_cast<uint64_t*>(moved);
    CHECK(block.holds(100));
  }
  std::free(block.words);
}

TEST_CASE("pages that are given up come back as zeros") {
  const Area area = Area::filled(100);
  const Area middle = area.part(8, kManyPages - 16);
  SUBCASE("madvise") { REQUIRE(madvise(middle.words, middle.size(), MADV_DONTNEED) == 0); }
  SUBCASE("syscall") { REQUIRE(syscall(SYS_madvise, middle.words, middle.size(), MADV_DONTNEED) == 0); }
  SUBCASE("without the C library") {
    long result = SYS_madvise;
    asm volatile("syscall"
                 : "+a"(result)
                 : "D"(middle.words), "S"(middle.size()), "d"(MADV_DONTNEED)
                 : "rcx", "r11", "memory");
    REQUIRE(result == 0);
  }
  SUBCASE("mapped over") { replaceWithZeros(middle); }
  SUBCASE("unmapped") {
    REQUIRE(munmap(middle.words, middle.size()) == 0);
    replaceWithZeros(middle);
  }
  CHECK(middle.holds(0));
  CHECK(area.part(0, 8).holds(100));
  CHECK(area.part(kManyPages - 8, 8).holds(100 + kManyPages - 8));
}

TEST_CASE("advice that gives nothing up loses nothing") {
  const Area area = Area::filled(100);
  for (const int advice : {MADV_WILLNEED, MADV_COLD, MADV_PAGEOUT, MADV_DONTDUMP, MADV_POPULATE_WRITE}) {
    CHECK(madvise(area.words, area.size(), advice) == 0);
    CHECK(area.holds(100));
  }
  REQUIRE(madvise(area.words, area.size(), MADV_FREE) == 0);
  area.fill(300);
  touchOtherPages();
  CHECK(area.holds(300));
}

TEST_CASE("MADV_FREE is refused on a file's pages, and loses nothing") {
  const int file = memfd_create("file", 0);
  REQUIRE(ftruncate(file, kPage) == 0);
  const Area area{static_cast<uint64_t*>(mmap(nullptr, kPage, kReadWrite, MAP_PRIVATE, file, 0)), 1};
  close(file);
  area.fill(100);
  CHECK(madvise(area.words, kPage, MADV_FREE) == -1);
  CHECK(area.holds(100));
}

TEST_CASE("the break grows and shrinks") {
  CHECK(holdsInChild([] {
    sbrk(static_cast<intptr_t>(-reinterpret_cast<uintptr_t>(sbrk(0)) % kPage));
    constexpr intptr_t kSize = kManyPages * kPage;
    const Area area{static_cast<uint64_t*>(sbrk(kSize)), kManyPages};
    area.fill(100);
    const bool wasKept = area.holds(100);
    sbrk(-kSize);
    return wasKept && sbrk(kSize) == area.words && area.holds(0);
  }));
}

TEST_CASE("mprotect holds, and loses nothing") {
  const Area area = Area::filled(100);
  for (const int protection : {PROT_NONE, PROT_READ, PROT_READ | PROT_EXEC}) {
    CAPTURE(protection);
    REQUIRE(mprotect(area.words, area.size(), protection) == 0);
    touchOtherPages();
    CHECK(statusOfChild(startChild([&] { return area.fill(1), true; })) == 128 + SIGSEGV);
    if (protection == PROT_NONE) REQUIRE(mprotect(area.words, area.size(), PROT_READ) == 0);
    CHECK(area.holds(100));
  }
}

TEST_CASE("code that the program has written runs") {
  const Area code = Area::map(1);
  code.words[0] = 0xc3'0000002a'b8;  // mov $42, %eax; ret
  REQUIRE(mprotect(code.words, kPage, PROT_READ | PROT_EXEC) == 0);
  touchOtherPages();
  CHECK(reinterpret_cast<int (*)()>(code.words)() == 42);
}

TEST_CASE("locked and populated mappings keep their contents") {
  for (const int flag : {MAP_LOCKED, MAP_POPULATE}) {
    const Area area = Area::map(kManyPages, kAnonymous | flag);
    area.fill(100);
    REQUIRE(mlock(area.words, area.size()) == 0);
    touchOtherPages();
    CHECK(area.holds(100));
    CHECK(munmap(area.words, area.size()) == 0);
  }
}

TEST_CASE("changes in any order leave what they should, in the parent and in a child") {
  Model model;
  for (int round = 0; round < 8; ++round) {
    for (int step = 0; step < 250; ++step) model.step();
    CHECK(holdsInChild([&] { return model.isIntact(); }));
    REQUIRE(model.isIntact());
  }
}

TEST_SUITE_END();

}  // namespace pxc::subject
