// The file that the benchmark's players read. They need a video decoder, and this does not.
#include "tests/oracles/cenc_mp4.h"
#include "tests/support/sandbox.h"

namespace pxc::test {

TEST_CASE_FIXTURE(Sandbox, "the players' file is encrypted, and holds the clip as often as asked" *
                               doctest::test_suite("bench/players")) {
  engine();
  const Size size = {320, 180};
  const reference::CodedClip clip = reference::encodeH264(size, 6, "bframes=2");
  const std::vector<reference::Yuv> wanted = reference::decodeSamples(clip);
  const reference::CencMp4 video(clip, size, 2, 32);
  CHECK(std::ranges::search(video.file, clip.samples.front().bytes).empty());
  write("video.mp4", video.file);
  write("video.key", viewOf(video.keyFile));
  must("pixelcrypt unpack video.mp4 -o clear.mp4 --key video.key");
  const std::vector<reference::Yuv> found = reference::decodeFile(path("clear.mp4"));
  REQUIRE(found.size() == 2 * wanted.size());
  for (size_t i = 0; i < found.size(); ++i) CHECK(found[i].bytes == wanted[i % wanted.size()].bytes);
}

}  // namespace pxc::test
