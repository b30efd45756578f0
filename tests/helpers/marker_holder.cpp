// marker-holder PLACE PAGES fills that memory with a marker, and says "paused". The places are in main.
// On SIGUSR1 it reads it all again, and says "whole", or else "spoilt". On SIGHUP a forked child does that.
// On SIGUSR2 it unmaps a mapping. On SIGURG it prints the id of a process that shares its memory, and that
// reads it all on SIGUSR1.
#include <alloca.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "tests/helpers/marker.h"

namespace {

constexpr size_t kWordsInPage = 512;

void say(const char* word) {
  if (std::puts(word) < 0 || std::fflush(stdout) != 0) std::abort();
}

// The marker is not passed by reference, which would leave a copy on the sharer's stack.
bool isWhole(std::span<const uint64_t> words) {
  return std::ranges::all_of(words, [](uint64_t word) { return word == pxc::test::marker(); });
}

// It uses no memory that is shielded, but for the words.
void startSharer(std::span<uint64_t> words) {
  static std::span<uint64_t> shared;
  alignas(16) static std::array<char, 65536> stack;
  shared = words;
  const auto check = [](void* /*argument*/) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    sigwaitinfo(&wanted, nullptr);
    const std::string_view verdict = isWhole(shared) ? "whole\n" : "spoilt\n";
    return static_cast<int>(write(STDOUT_FILENO, verdict.data(), verdict.size()) < 0);
  };
  say(std::to_string(clone(check, stack.end(), CLONE_VM | SIGCHLD, nullptr)).c_str());
}

void* mapPrivately(size_t size, int file = -1) {
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
}

// From a locked page. It must move if the page after that is still mapped.
void* grownWhileLocked(size_t size, bool moves) {
  constexpr size_t kPage = kWordsInPage * sizeof(uint64_t);
  auto* memory = static_cast<char*>(mapPrivately(size));
  if (!moves) munmap(memory + kPage, size - kPage);
  if (mlock(memory, kPage) != 0) std::abort();
  return mremap(memory, kPage, size, moves ? MREMAP_MAYMOVE : 0);
}

[[noreturn]] void hold(std::span<uint64_t> words, const sigset_t& orders) {
  std::ranges::fill(words, pxc::test::marker());
  say("paused");
  for (int order = 0;;) {
    asm volatile("" : : "r"(words.data()) : "memory");
    sigwait(&orders, &order);
    if (order == SIGUSR2) {
      say(munmap(words.data(), words.size_bytes()) == 0 ? "unmapped" : "still mapped");
    } else if (order == SIGURG) {
      startSharer(words);
    } else if (order == SIGUSR1 || fork() == 0) {
      say(isWhole(words) ? "whole" : "spoilt");
      if (order == SIGHUP) _exit(0);
    }
  }
}

[[noreturn]] void holdOnStack(size_t count, const sigset_t& orders) {
  hold({static_cast<uint64_t*>(alloca(count * sizeof(uint64_t))), count}, orders);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string_view place = argv[1];
  const size_t count = std::strtoull(argv[2], nullptr, 10) * kWordsInPage;
  sigset_t orders;
  sigemptyset(&orders);
  for (const int order : {SIGUSR1, SIGUSR2, SIGHUP, SIGURG}) sigaddset(&orders, order);
  pthread_sigmask(SIG_BLOCK, &orders, nullptr);

  if (place == "stack") holdOnStack(count, orders);
  if (place == "thread-stack") std::thread(holdOnStack, count, orders).join();
  const size_t size = count * sizeof(uint64_t);
  void* memory = nullptr;
  if (place == "mapping") memory = mapPrivately(size);
  if (place == "dev-zero") memory = mapPrivately(size, open("/dev/zero", O_RDWR));
  if (place == "locked-grown" || place == "locked-moved")
    memory = grownWhileLocked(size, place == "locked-moved");
  if (memory != nullptr) hold({static_cast<uint64_t*>(memory), count}, orders);
  // In small blocks, which malloc takes from the break.
  std::vector<std::vector<uint64_t>> blocks(count / kWordsInPage);
  for (std::vector<uint64_t>& block : blocks) block.assign(kWordsInPage, pxc::test::marker());
  hold(blocks.front(), orders);
}
