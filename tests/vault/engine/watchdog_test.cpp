#include "vault/engine/cuda/watchdog.h"

#include <doctest/doctest.h>

namespace pxc::test {

TEST_CASE("the watchdog counts only the time in which the kernel ran without its daemon" *
          doctest::test_suite("vault/engine/watchdog")) {
  constexpr uint64_t kMillisecond = 1'000'000;
  constexpr uint64_t kHour = 3'600'000 * kMillisecond;
  uint64_t now = 5 * kHour;
  cuda::vault::Watchdog watchdog(1000 * kMillisecond, now);
  const auto expiresWithin = [&](int milliseconds, uint32_t heartbeat, bool isHeld = false) {
    bool hasExpired = false;
    while (milliseconds-- > 0)
      hasExpired = watchdog.hasExpired(now += kMillisecond, heartbeat, isHeld) || hasExpired;
    return hasExpired;
  };
  CHECK(!expiresWithin(900, 1));
  CHECK(!expiresWithin(300, 2));
  now += kHour;
  CHECK(!expiresWithin(300, 2));
  now -= 2 * kHour;
  CHECK(!expiresWithin(300, 2));
  CHECK(!expiresWithin(5000, 2, true));
  CHECK(!expiresWithin(990, 2));
  CHECK(expiresWithin(20, 2));
}

}  // namespace pxc::test
