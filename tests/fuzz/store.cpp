// libFuzzer's target for the parsers of the vault's store. scripts/fuzz builds and runs it.
#include "tests/fuzz/store_harness.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  pxc::test::fuzzVaultStore({data, size});
  return 0;
}
