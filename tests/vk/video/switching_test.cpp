// A manifest's pictures through a video decoder, while the quality follows the link.
#include "codec/h265/follower.h"
#include "tests/support/video/streams.h"
#include "tests/vk/video/decoding.h"

namespace pxc::test {
namespace {

// The link is slow for the fourth to the sixth segment of video, and otherwise fast.
void checkSwitches(const NalCodec& codec, const std::string& encoder, const char* manifest) {
  Decoding decoding(codec);
  const Streams streams;
  streams.makeLadder(10, encoder);
  const WebServer server([&](const Exchange& exchange) {
    const size_t dash = exchange.path.rfind('-');
    const int number = dash != std::string::npos && exchange.path.find("tone") == std::string::npos
                           ? std::stoi(exchange.path.substr(dash + 1))
                           : 0;
    if (number < 4 || number > 6) return exchange.serveFolder(streams.path("ladder"));
    serveSlowly(exchange, streams.read("ladder" + exchange.path), 20000);
  });
  const std::vector<Yuv> found = decoding.decodeFile(server.url(manifest), streams.path("key"));
  const std::vector<Yuv> high = reference::decodeFile(streams.path("high.mp4"));
  const std::vector<Yuv> low = reference::decodeFile(streams.path("low.mp4"));
  REQUIRE(found.size() == high.size());
  std::vector<Yuv> wanted;
  std::string qualities;
  for (size_t i = 0; i < found.size(); ++i) {
    const bool isHigh = found[i].size == high[i].size;
    wanted.push_back(isHigh ? high[i] : low[i]);
    if (i % 5 == 0) qualities += isHigh ? 'H' : 'l';
  }
  checkSame(found, wanted, true);
  CHECK_MESSAGE((qualities.find("Hlll") != std::string::npos && qualities.back() == 'H'), qualities);
}

}  // namespace

TEST_SUITE_BEGIN("vk/video/switching");

TEST_CASE("H.264 from DASH is FFmpeg's, with no picture lost or repeated at a switch") {
  checkSwitches(h264::kCodec, "-c:v libx264", "/stream.mpd");
}

TEST_CASE("H.265 from HLS is FFmpeg's, with no picture lost or repeated at a switch") {
  checkSwitches(h265::kCodec, "-c:v libx265", "/master.m3u8");
}

TEST_SUITE_END();

}  // namespace pxc::test
