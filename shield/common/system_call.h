// System calls without libc, whose functions the shield replaces, and whose errno the pager does not have.
// Each returns the negative of its error.
#pragma once

#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <ctime>

namespace pxc::shield {

// As a sixth argument, it lets a call through the program's filter. It guards against accidents, not attacks.
constexpr uint32_t kPass = 0x70786373;

extern "C" long pxc_shield_system_call(long, long, long, long, long, long, long number);

template <typename... Arguments>
long sys(long number, Arguments... arguments) {
  const std::array<long, 6> words{(long)arguments...};  // numbers and pointers alike
  return pxc_shield_system_call(words[0], words[1], words[2], words[3], words[4], words[5], number);
}

template <typename... Arguments>
long sysWithPass(long number, Arguments... arguments) {
  const std::array<long, 5> words{(long)arguments...};
  return sys(number, words[0], words[1], words[2], words[3], words[4], kPass);
}

template <typename T = void>
T* pointerAt(uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

using Time = std::chrono::nanoseconds;
Time now();
// For now() to read the clock with no system call. It must not be a function that the program can replace.
void useClock(int (*read)(clockid_t, timespec*));
timespec timespecOf(Time time);

// Returns at once if the word has another value. A word that two processes map needs `isShared`.
void sleepWhile(const void* word, uint32_t value, Time most, bool isShared = false);
void wakeOne(const void* word);
// Whether a socket's other end, or a pidfd's process, has gone within that time.
bool hasEnded(int descriptor, Time within = {});

}  // namespace pxc::shield
