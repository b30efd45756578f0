#pragma once

#include <cstdint>

namespace pxc::test {

// Worked out at run time, so that no program's file holds it.
inline uint64_t marker() {
  const volatile uint64_t inverse = 0x5ec2e7a1d04b39f6;
  return ~inverse;
}

}  // namespace pxc::test
