// marker-holder PLACE PAGES fills that memory with a marker, and says "paused". The places are in main.
// On SIGUSR1 it reads it all again, and says "intact", or else "corrupt". On SIGHUP a forked child does that.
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

// The marker is not passed by reference, which would leave a copy on the stack of the child that shares
// memory.
bool isIntact(std::span<const uint64_t> words) {
  return std::ranges::all_of(words, [](uint64_t word) { return word == pxc::test::marker(); });
}

// The child uses no shielded memory except `words`.
void startMemorySharingChild(std::span<uint64_t> words) {
  static std::span<uint64_t> shared;
  alignas(16) static std::array<char, 65536> stack;
  shared = words;
  const auto check = [](void* /*argument*/) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    sigwaitinfo(&wanted, nullptr);
    const std::string_view verdict = isIntact(shared) ? "intact\n" : "corrupt\n";
    return static_cast<int>(write(STDOUT_FILENO, verdict.data(), verdict.size()) < 0);
  };
  say(std::to_string(clone(check, stack.end(), CLONE_VM | SIGCHLD, nullptr)).c_str());
}

void* mapPrivately(size_t size, int file = -1) {
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
}

// Grows a mapping from one locked page. mremap must move it if the next page is still mapped.
void* grownWhileLocked(size_t size, bool moves) {
  constexpr size_t kPage = kWordsInPage * sizeof(uint64_t);
  auto* memory = static_cast<char*>(mapPrivately(size));
  if (!moves) munmap(memory + kPage, size - kPage);
  if (mlock(memory, kPage) != 0) std::abort();
  return mremap(memory, kPage, size, moves ? MREMAP_MAYMOVE : 0);
}

[[noreturn]] void hold(std::span<uint64_t> words, const sigset_t& signals) {
  std::ranges::fill(words, pxc::test::marker());
  say("paused");
  for (int received = 0;;) {
    asm volatile("" : : "r"(words.data()) : "memory");
    sigwait(&signals, &received);
    if (received == SIGUSR2) {
      say(munmap(words.data(), words.size_bytes()) == 0 ? "unmapped" : "still mapped");
    } else if (received == SIGURG) {
      startMemorySharingChild(words);
    } else if (received == SIGUSR1 || fork() == 0) {
      say(isIntact(words) ? "intact" : "corrupt");
      if (received == SIGHUP) _exit(0);
    }
  }
}

[[noreturn]] void holdOnStack(size_t count, const sigset_t& signals) {
  hold({static_cast<uint64_t*>(alloca(count * sizeof(uint64_t))), count}, signals);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string_view place = argv[1];
  const size_t count = std::strtoull(argv[2], nullptr, 10) * kWordsInPage;
  sigset_t signals;
  sigemptyset(&signals);
  for (const int received : {SIGUSR1, SIGUSR2, SIGHUP, SIGURG}) sigaddset(&signals, received);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  if (place == "stack") holdOnStack(count, signals);
  if (place == "thread-stack") std::thread(holdOnStack, count, signals).join();
  const size_t size = count * sizeof(uint64_t);
  void* memory = nullptr;
  if (place == "mapping") memory = mapPrivately(size);
  if (place == "dev-zero") memory = mapPrivately(size, open("/dev/zero", O_RDWR));
  if (place == "locked-grown" || place == "locked-moved")
    memory = grownWhileLocked(size, place == "locked-moved");
  if (memory != nullptr) hold({static_cast<uint64_t*>(memory), count}, signals);
  // Small blocks make malloc use the program break.
  std::vector<std::vector<uint64_t>> blocks(count / kWordsInPage);
  for (std::vector<uint64_t>& block : blocks) block.assign(kWordsInPage, pxc::test::marker());
  hold(blocks.front(), signals);
}
