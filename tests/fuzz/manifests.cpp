// libFuzzer's target for DASH and HLS manifests, and for their subtitles. scripts/fuzz builds and runs it.
#include "tests/fuzz/manifest_harness.h"
#include "tests/fuzz/parser_harness.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pxc::test;
  for (const auto harness : {+[](pxc::ByteView bytes) { fuzzManifest(bytes); }, fuzzSubtitles}) {
    try {
      harness({data, size});
    } catch (const pxc::Error& error) {
      if (!isRefusal(error.status())) throw;
    }
  }
  return 0;
}
