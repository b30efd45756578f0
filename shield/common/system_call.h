// Raw system calls. The shield replaces libc's wrappers, and the pager has no errno, so each call returns a
// negative errno on failure.
#pragma once

#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <ctime>

namespace pxc::shield {

// Passed as the sixth argument, this cookie lets a call through the program's seccomp filter. It guards
// against accidents, not attacks.
constexpr uint32_t kSeccompCookie = 0x70786373;

extern "C" long pxc_shield_system_call(long, long, long, long, long, long, long number);

template <typename... Arguments>
long sys(long number, Arguments... arguments) {
  const std::array<long, 6> words{(long)arguments...};  // numbers and pointers alike
  return pxc_shield_system_call(words[0], words[1], words[2], words[3], words[4], words[5], number);
}

template <typename... Arguments>
long sysWithCookie(long number, Arguments... arguments) {
  const std::array<long, 5> words{(long)arguments...};
  return sys(number, words[0], words[1], words[2], words[3], words[4], kSeccompCookie);
}

template <typename T = void>
T* pointerAt(uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

using Time = std::chrono::nanoseconds;
Time now();
// Lets now() read the clock without a system call. `read` must not be a function that the program can
// interpose.
void useClock(int (*read)(clockid_t, timespec*));
timespec timespecOf(Time time);

// A futex wait, which returns at once if the word has another value. Set `isShared` if two processes map the
// word.
void sleepWhile(const void* word, uint32_t value, Time timeout, bool isShared = false);
void wakeOne(const void* word);
// Returns true if a socket's peer closes, or a pidfd's process exits, within the given time.
bool hasEnded(int descriptor, Time within = {});

}  // namespace pxc::shield
