// libFuzzer's target for the parsers of a desktop's messages. scripts/fuzz builds and runs it.
#include "tests/fuzz/message_harness.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  pxc::test::fuzzMessages({data, size});
  return 0;
}
