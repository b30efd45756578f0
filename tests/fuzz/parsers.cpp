// libFuzzer's target for MP4, H.264, H.265, and sealed files' headers and remainders. scripts/fuzz
// builds and runs it.
#include <cstdlib>

#include "base/wire.h"
#include "tests/fuzz/parser_harness.h"

namespace pxc::test {
namespace {

// Splits an Annex B stream into samples, wherever the six bytes have these bits.
template <typename Follower>
void fuzzStream(ByteView stream, uint64_t mask, uint64_t firstSlice) {
  Follower follower({});
  size_t start = 0;
  for (size_t at = 0; at + 6 <= stream.size(); ++at) {
    if ((readBigEndian(stream.subspan(at, 6)) & mask) == firstSlice)
      follower.next(stream.first(at).subspan(std::exchange(start, at)));
  }
  follower.next(stream.subspan(start));
}

// A picture starts with a slice whose first_mb_in_slice is 0, or whose first_slice_segment_in_pic_flag is 1.
const std::array kHarnesses = {
    +[](ByteView bytes) { fuzzMp4(bytes); },
    fuzzMp4Copy,
    +[](ByteView bytes) { fuzzSealedHeader(bytes); },
    +[](ByteView bytes) { fuzzStream<H264Follower>(bytes, 0xffffff1b8000, 0x000001018000); },
    +[](ByteView bytes) { fuzzStream<H265Follower>(bytes, 0xffffff400080, 0x000001000080); },
    +[](ByteView bytes) { const H265Follower ofRecord(bytes); },
    fuzzRemainder};

}  // namespace
}  // namespace pxc::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const auto harness : pxc::test::kHarnesses) {
    try {
      harness({data, size});
    } catch (const pxc::Error& error) {
      if (!pxc::test::isRefusal(error.status())) throw;
    }
  }
  return 0;
}
