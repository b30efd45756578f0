// libFuzzer's target for the parsers of the vault's store. scripts/fuzz builds and runs it.
#include "tests/vault_store/store_drills.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  pxc::test::drillStore({data, size});
  return 0;
}
