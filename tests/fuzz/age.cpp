// libFuzzer's target for age's headers, armour, identities and recipients. scripts/fuzz builds and runs it.
#include "tests/fuzz/age_harness.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  pxc::test::fuzzAge({data, size});
  return 0;
}
