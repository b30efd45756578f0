// The workloads that `pixelcrypt-bench shield` runs with and without the shield: pixelcrypt-bench-load WORK
// COUNT.
#include <crypt.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "vault/protocol/page.h"

namespace {

using pxc::kPageSize;
constexpr size_t kPageWords = kPageSize / sizeof(uint64_t);

// SplitMix64's mixing function.
uint64_t mixed(uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

template <typename Element, int kSign>
int compare(const void* first, const void* second) {
  const Element a = *static_cast<const Element*>(first);
  const Element b = *static_cast<const Element*>(second);
  return kSign * (static_cast<int>(a > b) - static_cast<int>(a < b));
}

// The four sorts of an operation of `stress-ng --qsort 1 --qsort-size 2048`, as it was when the paper ran it.
void sortNumbers(size_t operations) {
  std::vector<int32_t> numbers(2048);
  uint64_t digest = 0;
  for (int32_t& number : numbers) number = static_cast<int32_t>(digest = mixed(digest));
  for (size_t i = 0; i < operations; ++i) {
    std::qsort(numbers.data(), numbers.size(), sizeof(int32_t), compare<int32_t, 1>);
    std::qsort(numbers.data(), numbers.size(), sizeof(int32_t), compare<int32_t, -1>);
    std::qsort(numbers.data(), numbers.size() * sizeof(int32_t), 1, compare<int8_t, 1>);
    std::qsort(numbers.data(), numbers.size(), sizeof(int32_t), compare<int32_t, -1>);
  }
  for (const int32_t number : numbers) digest = mixed(digest ^ number);
  std::printf("%lx\n", digest);
}

// The operation of `stress-ng --crypt 1` at that time: MD5, SHA-256 and SHA-512 hashes, with the state on the
// stack.
void hashPasswords(size_t operations) {
  uint64_t digest = 0;
  for (size_t i = 0; i < operations; ++i) {
    std::array<char, 16> password{};
    std::generate_n(password.begin(), password.size() - 1,
                    [&] { return 'a' + (digest = mixed(digest)) % 26; });
    for (const char* salt : {"$1$kQ7rWm2z", "$5$kQ7rWm2z", "$6$kQ7rWm2z"}) {
      crypt_data state{};
      for (const char letter : std::string_view(crypt_r(password.data(), salt, &state)))
        digest = mixed(digest ^ letter);
    }
  }
  std::printf("%lx\n", digest);
}

uint64_t* mapPages(size_t pages) {
  void* memory = mmap(nullptr, pages * kPageSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED || madvise(memory, pages * kPageSize, MADV_NOHUGEPAGE) != 0) std::abort();
  return static_cast<uint64_t*>(memory);
}

uint64_t* filledPages(size_t pages) {
  uint64_t* words = mapPages(pages);
  for (size_t i = 0; i < pages * kPageWords; ++i) words[i] = mixed(i);
  return words;
}

// Adds 1 to a word of each page, in an order that no read-ahead can follow. Prints the microseconds for each.
void touchPages(uint64_t* words, size_t pages, size_t rounds) {
  constexpr size_t kStride = 2'654'435'761;  // a prime
  const auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < rounds * pages; ++i) ++words[i * kStride % pages * kPageWords];
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", time.count() / static_cast<double>(rounds * pages));
}

bool areIntact(const uint64_t* words, size_t pages, size_t rounds) {
  for (size_t i = 0; i < pages * kPageWords; ++i) {
    if (words[i] != mixed(i) + (i % kPageWords == 0 ? rounds : 0)) return false;
  }
  return true;
}

// Prints the resident size in KiB, including the page tables.
void printFootprint() {
  std::ifstream status("/proc/self/status");
  uint64_t total = 0;
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmRSS:") || line.starts_with("VmPTE:")) total += std::stoull(line.substr(6));
  }
  std::printf("%lu\n", total);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view work = argc == 3 ? argv[1] : "";
  const size_t count = argc == 3 ? std::strtoull(argv[2], nullptr, 10) : 0;
  if (work == "qsort") {
    sortNumbers(count);
  } else if (work == "located-qsort") {
    sortNumbers(count);
    std::printf("%zu\n", reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) % kPageSize);
  } else if (work == "crypt") {
    hashPasswords(count);
  } else if (work == "first-touch") {
    touchPages(mapPages(count), count, 1);
  } else if (work == "fault" || work == "fill") {
    const size_t rounds = work == "fault" ? 2 : 0;
    uint64_t* words = filledPages(count);
    if (rounds != 0) touchPages(words, count, rounds);
    if (!areIntact(words, count, rounds)) return 1;
    if (rounds == 0) printFootprint();
  } else {
    std::puts("pixelcrypt-bench runs this program; try 'pixelcrypt-bench shield'");
    return 2;
  }
  return 0;
}
