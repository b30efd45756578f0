#include "tests/support/faults/faults.h"

#include <execinfo.h>

#include <cstdlib>
#include <mutex>
#include <set>
#include <sstream>
#include <vector>

namespace pxc::test {
namespace {

struct Schedule {
  Fault fault = Fault::None;
  uint64_t first = 0;
  uint64_t last = UINT64_MAX;
  uint64_t calls = 0;
  uint64_t injected = 0;
  bool paused = false;
  std::set<std::vector<void*>> callStacks{};
};

Schedule scheduleOfProgram() {
  const char* setting = secure_getenv("PIXELCRYPT_TEST_FAULT");
  int number = 0;
  uint64_t first = 0;
  if (setting != nullptr) std::istringstream(setting) >> number >> first;
  return {static_cast<Fault>(number), first};
}

std::vector<void*> callStack() {
  std::vector<void*> chain(128);
  chain.resize(backtrace(chain.data(), static_cast<int>(chain.size())));
  return chain;
}

std::mutex scheduleMutex;
Schedule schedule = scheduleOfProgram();  // NOLINT(cert-err58-cpp)

}  // namespace

void injectFault(Fault fault, uint64_t at) {
  const std::lock_guard lock(scheduleMutex);
  schedule = {fault, at, at};
}

void pauseFaults(bool paused) {
  const std::lock_guard lock(scheduleMutex);
  schedule.paused = paused;
}

uint64_t injectedCount() {
  const std::lock_guard lock(scheduleMutex);
  return schedule.injected;
}

bool shouldFail(Fault fault) {
  const std::lock_guard lock(scheduleMutex);
  if (fault != schedule.fault || schedule.paused) return false;
  const uint64_t call = ++schedule.calls;
  const bool isDue = fault == Fault::OutOfMemory ? schedule.callStacks.insert(callStack()).second
                                                 : call >= schedule.first && call <= schedule.last;
  if (isDue) ++schedule.injected;
  return isDue;
}

bool hasFired(Fault fault) {
  const std::lock_guard lock(scheduleMutex);
  return fault == schedule.fault && schedule.injected > 0;
}

}  // namespace pxc::test
