// Which of a driver's calls are made to fail. This is the inside of the Vulkan layer in layer.cpp, which the
// tests link too. A program that they start takes its fault from PIXELCRYPT_TEST_FAULT: "NUMBER FIRST".
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)

namespace pxc::test {

enum class Fault {
  None,
  // Whatever may run out of memory does so, the first time that each chain of calls reaches it.
  Scarcity,
  // The others count: this one allocations, and the rest submissions, whose work is not done.
  Exhaustion,
  LossAtSubmit,
  LossAtWait,
  // Every call succeeds, as Vulkan allows.
  SilentLoss
};

// A fault that counts strikes only that once, from 1. In a program it goes on striking.
void provoke(Fault fault, uint64_t at = 0);
void pauseFaults(bool paused);
// Since the latest provoke.
uint64_t strikeCount();

// For a call that this fault concerns. True if the call is to fail.
bool strikes(Fault fault);
bool hasStruck(Fault fault);

}  // namespace pxc::test

#pragma GCC visibility pop
