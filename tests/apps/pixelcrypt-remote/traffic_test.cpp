// What a real terminal costs, and what a slow viewer gets.
#include <set>

#include "tests/apps/pixelcrypt-remote/remote.h"
#include "tests/apps/pixelcrypt-remote/shaped_link.h"
#include "tests/oracles/png_reference.h"

namespace pxc::test {

TEST_SUITE_BEGIN("apps/pixelcrypt-remote/traffic");

TEST_CASE("a screen of text, a typed character and a scroll are within their sizes") {
  Shared shared({1920, 1080});
  // Prose that fills every line.
  shared.must("LC_ALL=C tr -cs '!-~' ' ' </usr/share/common-licenses/GPL-3 >text");
  for (const char* font : {"-fn 9x15 -geometry 212x71", "-fa 'DejaVu Sans Mono' -fs 11 -geometry 212x56"}) {
    std::filesystem::remove(shared.path("full"));
    const auto terminal = shared.openTerminal(fmt::format("{}+0+0 -bg black -fg gray90", font),
                                              "cat text; echo; touch full; exec cat >/dev/null");
    REQUIRE(eventually([&] { return shared.has("full"); }));
    shared.act("mousemove 500 500");
    ManualViewer viewer(shared.address);
    viewer.follow(shared);
    const auto typed = [&](uint32_t keysym) {
      for (const bool down : {true, false})
        viewer.link.send(remote::recordOf(remote::KeyInput{keysym, down}));
      const uint64_t before = viewer.receiver.state.pictures;
      Messages messages = viewer.catchUp(std::chrono::seconds(1));
      REQUIRE(viewer.receiver.state.pictures > before);
      CHECK(viewer.receiver.shows(Surface(shared.screenshot())));
      return sizeOf(messages);
    };
    const size_t character = std::max(typed('W'), typed('@'));
    const size_t scroll = typed(0xff0d);
    const size_t whole = sizeOf(ManualViewer(shared.address).follow(shared));
    const size_t png = reference::encodePng(Surface(shared.screenshot())).size();
    fmt::print("{}: a character {} bytes, a scroll {}, the screen {}, its PNG {}\n", font, character, scroll,
               whole, png);
    CHECK(character < 1000);
    CHECK(scroll < whole / 10);
    CHECK(whole <= 3 * png);
  }
}

TEST_CASE_FIXTURE(Shared, "a slow viewer gets few frames, then the latest, and holds up no other") {
  ManualViewer slow(address);
  ManualViewer quick(address);
  slow.follow(*this);
  quick.follow(*this);
  const uint64_t before = quick.receiver.state.pictures;
  for (int i = 1; i <= 20; ++i) {
    must(fmt::format("{}xsetroot -solid '#{:06x}'", display, i));
    REQUIRE(eventually([&] { return !quick.catchUp(std::chrono::milliseconds(20)).empty(); }));
  }
  CHECK(quick.receiver.state.pictures >= before + 20);
  CHECK(slow.follow(*this).size() <= 4);
}

TEST_CASE_FIXTURE(Shared,
                  "a lower --quality sends a photograph in fewer bytes, and it still ends without loss") {
  need({"ffplay"});
  writeFootage("clip.y4m", screenSize, 1);
  const auto player = start(display + "exec ffplay -v error -noborder -left 0 -top 0 clip.y4m");
  REQUIRE(eventually([&] {
    const std::vector<uint32_t> pixels = Surface(screenshot()).pixels;
    return std::set(pixels.begin(), pixels.end()).size() > 1000;
  }));
  const auto firstSizeAt = [&](int quality) {
    serve(fmt::format("--quality {}", quality));
    // The grant comes first.
    return ManualViewer(address).follow(*this).at(1).size();
  };
  CHECK(2 * firstSizeAt(10) < firstSizeAt(95));
}

TEST_CASE_FIXTURE(Shared, "the quality falls on a slow link, and rises to its cap when that gets fast") {
  need({"ffplay"});
  must("ffmpeg -v error -f lavfi -i 'color=gray:s=640x400:r=10,noise=alls=25:allf=t' -t 1 clip.y4m");
  const auto player = start(display + "exec ffplay -v error -loop 0 -noborder -left 0 -top 0 clip.y4m");
  serve("--quality 60");
  ManualViewer direct(address);
  const auto nextSize = [](ManualViewer& viewer) {
    const size_t size = viewer.link.await(remote::RecordKind::Message).value().size();
    viewer.link.acknowledge();
    return size;
  };
  REQUIRE(eventually([&] { return nextSize(direct) > 30000; }));
  // A capture may catch a picture half drawn, and a stall brings a lossless refresh.
  std::array<size_t, 9> sizes{};
  std::ranges::generate(sizes, [&] { return nextSize(direct); });
  std::ranges::sort(sizes);
  const size_t full = sizes[4];
  ShapedLink link(address, 3e6, std::chrono::milliseconds(40));
  ManualViewer shaped(link.address());
  const auto comesToSizes = [&](size_t min, size_t max) {
    int inARow = 0;
    return eventually([&] {
      const size_t size = nextSize(shaped);
      inARow = size > min && size < max ? inARow + 1 : 0;
      return inARow == 5;
    });
  };
  CHECK(comesToSizes(1000, full / 3));
  link.setRate(1e9);
  CHECK(comesToSizes(full * 9 / 10, full * 11 / 10));
}

TEST_SUITE_END();

}  // namespace pxc::test
