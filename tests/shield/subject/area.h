// Pages with known contents.
#pragma once

#include <doctest/doctest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace pxc::subject {

constexpr size_t kPage = 4096;
constexpr size_t kPageWords = kPage / sizeof(uint64_t);
constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS;
// Well above any window that these tests run in.
constexpr size_t kManyPages = 96;

struct Area {
  uint64_t* words;
  size_t pages;

  static Area map(size_t pages, int flags = kAnonymous) {
    void* memory = mmap(nullptr, pages * kPage, kReadWrite, flags, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return {static_cast<uint64_t*>(memory), pages};
  }
  static Area filled(uint64_t seed, size_t pages = kManyPages) {
    const Area area = map(pages);
    area.fill(seed);
    return area;
  }

  size_t size() const { return pages * kPage; }
  Area part(size_t first, size_t count) const { return {words + first * kPageWords, count}; }

  // The pattern continues across pages, so each page's seed is one higher than the last. A seed of zero means
  // zeros.
  static uint64_t wordOf(uint64_t seed, size_t index) {
    return seed == 0 ? 0 : (seed * kPageWords + index) * 0x9e3779b97f4a7c15;
  }
  void fill(uint64_t seed) const {
    for (size_t i = 0; i < pages * kPageWords; ++i) words[i] = wordOf(seed, i);
  }
  bool holds(uint64_t seed) const {
    for (size_t i = 0; i < pages * kPageWords; ++i) {
      if (words[i] != wordOf(seed, i)) return false;
    }
    return true;
  }
};

// Under the shield, this evicts everything that was in the window.
inline void touchOtherPages() {
  const Area other = Area::filled(1, 8 * kManyPages);
  munmap(other.words, other.size());
}

// Returns the exit status as a shell reports it.
inline int statusOfChild(pid_t child) {
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

template <typename Condition>
pid_t startChild(Condition&& condition) {
  const pid_t child = fork();
  if (child == 0) _exit(condition() ? 0 : 1);
  return child;
}

template <typename Condition>
bool holdsInChild(Condition&& condition) {
  return statusOfChild(startChild(condition)) == 0;
}

}  // namespace pxc::subject
