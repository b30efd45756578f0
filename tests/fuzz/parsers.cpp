// libFuzzer's target for the MP4 and H.264 parsers. scripts/fuzz builds and runs it.
#include <cstdlib>

#include "base/wire.h"
#include "tests/fuzz/parser_harness.h"

namespace pxc::test {
namespace {

// Splits an Annex B stream into samples, at each slice whose first_mb_in_slice is 0.
void fuzzH264(ByteView stream) {
  H264Follower follower({});
  size_t start = 0;
  for (size_t at = 0; at + 5 <= stream.size(); ++at) {
    const uint64_t next = readBigEndian(stream.subspan(at, 5)) & 0xffffff1b80;
    if (next == 0x0000010180) follower.next(stream.first(at).subspan(std::exchange(start, at)));
  }
  follower.next(stream.subspan(start));
}

}  // namespace
}  // namespace pxc::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const auto harness : {+[](pxc::ByteView bytes) { pxc::test::fuzzMp4(bytes); }, pxc::test::fuzzH264}) {
    try {
      harness({data, size});
    } catch (const pxc::Error& error) {
      if (!pxc::test::isRefusal(error.status())) throw;
    }
  }
  return 0;
}
