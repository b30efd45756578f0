// Schedules which driver calls fail. This is the state of the Vulkan layer in layer.cpp, which the tests link
// too. A program that they start takes its fault from PIXELCRYPT_TEST_FAULT: "NUMBER FIRST".
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)

namespace pxc::test {

enum class Fault {
  None,
  // Every call that can run out of memory does so, the first time that each call stack reaches it.
  OutOfMemory,
  // The other faults fire at a given count. This one counts allocations. The rest count submissions, whose
  // work is dropped.
  FailedAllocation,
  LossAtSubmit,
  LossAtWait,
  // The work is lost but every call succeeds, as Vulkan allows.
  SilentLoss
};

// A counted fault fires only at call number `at`, counted from 1. In a child program, it also fires at every
// later call.
void injectFault(Fault fault, uint64_t at = 0);
void pauseFaults(bool paused);
// Returns how many faults have fired since the latest injectFault().
uint64_t injectedCount();

// Call this from each function that the fault applies to. Returns true if the call must fail.
bool shouldFail(Fault fault);
bool hasFired(Fault fault);

}  // namespace pxc::test

#pragma GCC visibility pop
