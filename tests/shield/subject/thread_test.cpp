#include <pthread.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

#include "tests/shield/subject/area.h"

namespace pxc::subject {
namespace {

constexpr size_t kThreads = 6;

// The action takes the thread's number.
template <typename Action>
void onThreads(Action&& action) {
  std::vector<std::jthread> threads;
  for (size_t number = 0; number < kThreads; ++number) threads.emplace_back(action, number);
}

}  // namespace

TEST_SUITE_BEGIN("thread");

// The first thread pushes pages through the window, and now and then forks, which evicts them all. The
// others count without a pause, each in its own word of the same pages, and also in a register.
TEST_CASE("no write is lost while its page is being evicted") {
  constexpr size_t kPages = 3;
  const Area counters = Area::map(kPages);
  static std::atomic<bool> isOver;
  std::vector<uint64_t> counts(kThreads);
  onThreads([&](size_t number) {
    if (number == 0) {
      const Area other = Area::map(kManyPages);
      const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(3);
      for (uint64_t round = 1; round <= 20 || std::chrono::steady_clock::now() < end; ++round) {
        other.fill(round);
        if (round % 10 == 0) holdsInChild([] { return true; });
      }
      isOver = true;
      return;
    }
    volatile uint64_t* const own = counters.words + 8 * number;
    uint64_t count = 0;
    for (; !isOver; ++count) {
      for (size_t page = 0; page < kPages; ++page) own[page * kPageWords] = own[page * kPageWords] + 1;
      if (count % 4096 == 0) sched_yield();
    }
    counts[number] = count;
  });
  for (size_t number = 1; number < kThreads; ++number) {
    CHECK(counts[number] > 0);
    for (size_t page = 0; page < kPages; ++page)
      CHECK(counters.part(page, 1).words[8 * number] == counts[number]);
  }
}

TEST_CASE("threads make progress although each instruction needs four pages") {
  std::atomic<size_t> intact = 0;
  onThreads([&](size_t /*number*/) {
    const Area area = Area::filled(100, 4);
    uint64_t wanted = 0;
    for (int i = 0; i < 100; ++i) {
      char* from = reinterpret_cast<char*>(area.part(1, 1).words) - 4;
      char* to = from + 2 * kPage;
      std::copy_n(from, sizeof wanted, reinterpret_cast<char*>(&wanted));
      asm volatile("movsq" : "+S"(from), "+D"(to) : : "memory");
      intact += std::equal(to - sizeof wanted, to, reinterpret_cast<char*>(&wanted)) ? 1 : 0;
      sched_yield();
    }
  });
  CHECK(intact == 100 * kThreads);
}

TEST_CASE("threads map, remap, unmap and fork at once") {
  std::atomic<size_t> intact = 0;
  onThreads([&](size_t number) {
    for (uint64_t seed = 1000 * (number + 1), round = 0; round < 20; ++round, seed += 16) {
      Area area = Area::filled(seed, 16);
      area.words = static_cast<uint64_t*>(mremap(area.words, area.size(), 4 * area.size(), MREMAP_MAYMOVE));
      const auto isIntact = [&] { return area.holds(seed); };
      intact += (round % 5 == 0 ? holdsInChild(isIntact) : isIntact()) ? 1 : 0;
      munmap(area.words, 4 * area.size());
    }
  });
  CHECK(intact == 20 * kThreads);
}

TEST_CASE("a mutex on the heap excludes") {
  struct Shared {
    std::mutex mutex;
    std::vector<size_t> numbers;
  };
  const auto shared = std::make_unique<Shared>();
  onThreads([&](size_t number) {
    for (int i = 0; i < 2000; ++i) {
      const std::lock_guard lock(shared->mutex);
      shared->numbers.push_back(number);
    }
  });
  for (size_t number = 0; number < kThreads; ++number)
    CHECK(std::ranges::count(shared->numbers, number) == 2000);
}

TEST_CASE("a mutex that inherits priority survives a signal, or cannot be made") {
  auto* mutex = reinterpret_cast<pthread_mutex_t*>(Area::map(1).words);
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
  const int error = pthread_mutex_init(mutex, &attributes);
  CHECK((error == ENOTSUP || holdsInChild([&] {
           if (signal(SIGUSR1, [](int) {}) == SIG_ERR) return false;
           pthread_mutex_lock(mutex);
           int locked = -1;
           std::thread waiter([&] { locked = pthread_mutex_lock(mutex); });
           usleep(100'000);
           touchOtherPages();
           pthread_kill(waiter.native_handle(), SIGUSR1);
           usleep(100'000);
           pthread_mutex_unlock(mutex);
           waiter.join();
           return locked == 0;
         })));
}

TEST_CASE("a thread runs on a stack that the program gives it, and is joined") {
  const Area stack = Area::filled(100);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstack(&attributes, stack.words, stack.size()) == 0);
  const auto run = [](void* argument) { return touchOtherPages(), argument; };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, run, stack.words) == 0);
  void* result = nullptr;
  CHECK(pthread_join(thread, &result) == 0);
  CHECK(result == stack.words);
}

TEST_CASE("any thread may end the program, or call exec") {
  const Area area = Area::filled(100);
  CHECK(holdsInChild([&]() -> bool {
    std::thread([area] { touchOtherPages(), _exit(area.holds(100) ? 0 : 1); }).detach();
    pause();
    return false;
  }));
  CHECK(statusOfChild(startChild([] {
          std::thread([] { execl("/bin/sh", "sh", "-c", "exit 42", nullptr); }).detach();
          while (true) touchOtherPages();
          return false;
        })) == 42);
}

TEST_SUITE_END();

}  // namespace pxc::subject
