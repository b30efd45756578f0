// libFuzzer's target for the vault's requests. scripts/fuzz builds and runs it.
#include "tests/fuzz/request_harness.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  pxc::test::fuzzVaultRequest({data, size});
  return 0;
}
