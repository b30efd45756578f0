// examples/player.c, through OpenGL and the shared library, on a display of the test's own. On NVIDIA's
// driver, run it with __GLX_VENDOR_LIBRARY_NAME=nvidia.
#include "tests/support/desktop.h"

namespace pxc::test {

TEST_CASE("the example's window shows FFmpeg's picture" * doctest::test_suite("player/example")) {
  constexpr Size kSize = {640, 360};
  const Desktop desktop(kSize);
  // Each still lasts longer than the test waits, so only a key can change it.
  desktop.writeFootage("photograph.y4m", kSize, 1);
  desktop.write("late.srt", viewOf("1\n00:00:00,000 --> 00:09:00,000\nA subtitle\n"));
  desktop.must(
      "ffmpeg -v error -i photograph.y4m -i late.srt -vf 'loop=1:1,setpts=N*100/TB,negate=enable=n' -r 1/100 "
      "-qp 10 -pix_fmt yuv420p "
      "-colorspace bt709 -c:s copy -disposition:s 0 -default_mode passthrough clear.mkv && pixelcrypt pack "
      "clear.mkv --codec copy -o sealed --key key");
  const auto player = desktop.start(desktop.display + "exec gl-player sealed key");

  const auto shows = [&](const std::string& filters, int tolerance) {
    desktop.must(
        fmt::format("ffmpeg -v error -y -i clear.mkv -sws_flags full_chroma_int+accurate_rnd -vf "
                    "'format=rgb24,{}' -frames 1 -f rawvideo wanted",
                    filters));
    const Bytes wanted = desktop.read("wanted");
    int difference = 0;
    const bool matches = eventually([&] {
      difference = reference::largestDifference(desktop.screenshot().pixels, wanted);
      return difference <= tolerance;
    });
    MESSAGE("the largest difference is ", difference);
    return matches;
  };
  // The two interpolate chroma differently, and place glyphs a fraction of a pixel apart.
  REQUIRE_MESSAGE(shows("null", 16), player->output());
  desktop.act("mousemove 100 100 key s");
  CHECK(shows("subtitles=clear.mkv", 64));
  desktop.act("key s key --repeat 21 --delay 25 Right");
  CHECK(shows("select=n", 16));
  desktop.act("key q");
  CHECK(player->wait().status == 0);
}

}  // namespace pxc::test
