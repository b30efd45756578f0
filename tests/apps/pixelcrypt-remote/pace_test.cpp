// Times the real viewer's window beside a playing video. These need an idle machine.
#include <random>

#include "tests/apps/pixelcrypt-remote/display_probe.h"
#include "tests/apps/pixelcrypt-remote/remote.h"
#include "tests/apps/pixelcrypt-remote/shaped_link.h"

namespace pxc::test {
namespace {

using namespace std::chrono_literals;
using remote::Clock;

constexpr Size kScreen = {1280, 720};

struct Watched : Shared {
  Watched() : Shared(kScreen) { need({"ffplay"}); }

  // A square in the corner steps through four greys, so that the pictures can be counted.
  void play(Size size) {
    const char* footage = secure_getenv("PIXELCRYPT_TEST_FOOTAGE");
    if (footage == nullptr) writeFootage("pan.y4m", {1000, 562}, 48);
    must(
        fmt::format("ffmpeg -v error -stream_loop -1 -i '{}' -f lavfi -i "
                    "'color=s=64x64:r=25,format=gray,geq=mod(N\\,4)*80' -an "
                    "-filter_complex '[0]fps=25,scale={}:{}[v];[v][1]overlay' -t 8 -pix_fmt yuv420p -preset "
                    "veryfast clip.mp4",
                    footage != nullptr ? footage : "pan.y4m", size.width, size.height));
    player = start(display +
                   "SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0 exec ffplay -v error -loop 0 "
                   "-noborder -left 0 -top 0 clip.mp4");
  }

  // Each key lights its first cell, or darkens it.
  std::unique_ptr<Process> openEcho() const {
    return openTerminal("-fn 9x15 -geometry 80x5+0+600 -bg black -fg white",
                        R"(printf " "; while read -sn1; do printf "\r\e[$((++n % 2 * 7))m \e[0m"; done)");
  }

  std::unique_ptr<Process> view(const std::string& at) const {
    return start(home.display + "exec pixelcrypt-remote view --key key " + at);
  }

  int picturesIn(Clock::duration time) const {
    int count = 0;
    int grey = probe.greenAt(32, 32);
    for (const Clock::time_point end = Clock::now() + time; Clock::now() < end;
         std::this_thread::sleep_for(4ms)) {
      const int now = probe.greenAt(32, 32);
      if (std::abs(now - std::exchange(grey, now)) > 40) ++count;
    }
    return count;
  }

  void settle() const {
    REQUIRE(eventually([&] { return picturesIn(1s) >= 2; }));
    std::this_thread::sleep_for(3s);
  }

  // Returns the sorted times from a key on the viewer's display to its echo there.
  std::vector<Clock::duration> echoes(int count) const {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    std::vector<Clock::duration> times;
    for (int i = 0; i < count; ++i) {
      std::this_thread::sleep_for(100ms + 1ms * (random() % 100));
      const bool wasLit = probe.greenAt(6, 608) > 128;
      const Clock::time_point start = Clock::now();
      probe.type('x');
      while ((probe.greenAt(6, 608) > 128) == wasLit && Clock::now() < start + 5s)
        std::this_thread::sleep_for(2ms);
      REQUIRE(times.emplace_back(Clock::now() - start) < 5s);
    }
    std::ranges::sort(times);
    return times;
  }

  Desktop home{kScreen};
  DisplayProbe probe{home};
  std::unique_ptr<Process> player;
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt-remote/pace");

TEST_CASE_FIXTURE(Watched, "typing on loopback takes less than two frames") {
  const auto terminal = openEcho();
  const auto viewer = view(address);
  REQUIRE(home.titleSays(address));
  home.act("sleep 3 mousemove 300 640");
  const std::vector<Clock::duration> times = echoes(30);
  fmt::print("typing on loopback: median {} ms\n", times[15] / 1ms);
  CHECK(times[15] < 33ms);
}

TEST_CASE_FIXTURE(Watched, "typing beside a 540p video takes under 100 ms at 10 Mbit/s and 40 ms") {
  const auto terminal = openEcho();
  play({960, 540});
  const ShapedLink link(address, 10e6, 40ms);
  const auto viewer = view(link.address());
  settle();
  home.act("mousemove 300 640");
  act("search --class xterm windowfocus");
  const uint64_t before = link.bytesToViewer();
  const int pictures = picturesIn(4s);
  const uint64_t bytes = link.bytesToViewer() - before;
  const std::vector<Clock::duration> times = echoes(60);
  fmt::print(
      "typing: median {} ms, 9 in 10 within {}, worst {}; the video: {} pictures a second, {} kB each\n",
      times[30] / 1ms, times[53] / 1ms, times.back() / 1ms, pictures / 4,
      bytes / std::max(pictures, 1) / 1000);
  CHECK(times[30] < 100ms);
  CHECK(pictures >= 4 * 15);
}

TEST_CASE_FIXTURE(Watched, "a 720p video on loopback shows as many pictures as x11vnc and TigerVNC do" *
                               doctest::test_suite("apps/pixelcrypt-remote/pace:vnc")) {
  need({"x11vnc", "xtigervncviewer"});
  play(kScreen);
  auto viewer = view(address);
  settle();
  const int ours = picturesIn(6s);
  viewer.reset();

  const std::string port = remote::addressOf(remote::listenOn(remote::resolve("127.0.0.1:0")))
                               .name()
                               .substr(std::size("127.0.0.1"));
  // x11vnc sometimes hangs when it is told to stop.
  const auto vnc = start(
      display + "exec timeout -k 1 300 x11vnc -display $DISPLAY -localhost -noipv6 -nopw -rfbport " + port);
  REQUIRE(says(*vnc, "PORT="));
  viewer = start(home.display + "HOME=$PWD exec xtigervncviewer -geometry +0+0 127.0.0.1::" + port);
  settle();
  const int theirs = picturesIn(6s);
  fmt::print("pictures in 6 s, of 150: pixelcrypt {}, TigerVNC {}\n", ours, theirs);
  // When both show every picture, the edges of the six seconds decide.
  CHECK(ours >= std::min(theirs, 148));
}

TEST_SUITE_END();

}  // namespace pxc::test
