// The player in a window on a display of the test's own, driven by its keys and judged by screenshots.
#include <cmath>
#include <cstring>

#include "tests/support/desktop.h"
#include "tests/support/video/encrypted_files.h"
#include "tests/support/video/film.h"
#include "tests/support/video/video_device.h"

namespace pxc::test {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Size kScreen = {800, 600};
constexpr uint32_t kBar = 14;

struct WindowedPlayer : Desktop {
  WindowedPlayer() : Desktop(kScreen) {
    if (std::string_view(query(pxc_engine_get_info, engine()).device).starts_with("NVIDIA"))
      skipSuite("NVIDIA's driver makes no swapchain on Xvfb");
  }

  // Packs a tone, and flat pictures whose red is 20 + 8 (number mod 25) and green is 20 + 8 (number / 25).
  void packCounter(int seconds, const char* tone) const {
    must(
        fmt::format("ffmpeg -v error -f lavfi -i "
                    "\"color=s=32x18:r=25:d={0},format=gbrp,geq=r='20+8*mod(N,25)':g='20+8*floor(N/"
                    "25)':b=128,scale=320:180\" "
                    "-f lavfi -i \"aevalsrc='{1}':d={0}\" -c:v ffv1 -c:a flac counter.mkv && pixelcrypt pack "
                    "--codec jpeg "
                    "counter.mkv -o sealed --key key",
                    seconds, tone));
  }

  std::unique_ptr<Process> play(const std::string& options, const std::string& settings = "") const {
    return start(fmt::format("{}{} exec {} play sealed --key key {}", display, settings, program, options));
  }

  static const uint8_t* at(const reference::Rgb& screen, size_t x, size_t y) {
    return &screen.pixels.at(3 * (y * kScreen.width + x));
  }
  static bool isPicture(const uint8_t* pixel) { return std::abs(pixel[2] - 128) < 4; }
  static bool isFilledBar(const uint8_t* pixel) { return pixel[2] == 255; }

  int shownNumber() const {
    const reference::Rgb screen = screenshot();
    const uint8_t* pixel = at(screen, 160, 120);
    return isPicture(pixel) ? (pixel[0] - 16) / 8 + 25 * ((pixel[1] - 16) / 8) : -1;
  }
  bool shows(int number) const {
    return eventually([&] { return shownNumber() == number; });
  }

  // Returns whether the picture comes to fill just this part of the screen.
  bool fills(uint32_t left, uint32_t top, Size size) const {
    return eventually([&] {
      const reference::Rgb screen = screenshot();
      for (size_t i = 0; i < size_t{kScreen.width} * kScreen.height; ++i) {
        const bool inside = i % kScreen.width - left < size.width && i / kScreen.width - top < size.height;
        if (isPicture(&screen.pixels[3 * i]) != inside) return false;
      }
      return true;
    });
  }

  // Returns the peak of the latest tenth of a second.
  float loudness() const {
    const Bytes heard = read("heard");
    float peak = 0;
    for (size_t i = heard.size() / 4 - std::min<size_t>(heard.size() / 4, 9600); i < heard.size() / 4; ++i) {
      float sample = 0;
      std::memcpy(&sample, &heard[4 * i], 4);
      peak = std::max(peak, std::abs(sample));
    }
    return peak;
  }

  std::string program = "pixelcrypt";
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/window");

TEST_CASE_FIXTURE(WindowedPlayer, "step, seek, resize and fullscreen") {
  packCounter(20, "0");
  const auto player = play("--paused --start 2");
  REQUIRE(shows(50));
  CHECK(titleSays("sealed - 0:02 / 0:20 - paused"));
  act("mousemove 100 100 key period period");
  CHECK(shows(52));
  act("key comma");
  CHECK(shows(51));
  act("key Right");
  CHECK(shows(176));
  act("key Left Left");
  CHECK(shows(0));
  act("key Prior");
  CHECK(shows(499));
  act(fmt::format("mousemove 240 {} click 1", 180 + kBar / 2));
  CHECK(shows(375));
  const reference::Rgb screen = screenshot();
  CHECK(isFilledBar(at(screen, 238, 180 + kBar / 2)));
  CHECK(!isFilledBar(at(screen, 242, 180 + kBar / 2)));

  CHECK(fills(0, 0, {320, 180}));
  act(onWindow(fmt::format("windowsize 640 {}", 500 + kBar)));
  CHECK(fills(0, 70, {640, 360}));
  act("key f");
  CHECK(fills(0, 75, {800, 450}));
  act("key Escape");
  CHECK(fills(0, 70, {640, 360}));
  act("key q");
  CHECK(player->wait().status == 0);
}

TEST_CASE_FIXTURE(WindowedPlayer,
                  "a step crosses a long gap between pictures, and Q quits on a stalled pipe") {
  packCounter(1, "0");
  must(
      "ffmpeg -v error -i counter.mkv -f lavfi -i sine=d=30 -map 0:v -map 1 -vf "
      "'select=lt(n\\,3),setpts=N*12/TB' -fps_mode passthrough "
      "-c:v ffv1 -c:a aac slides.mkv && pixelcrypt pack --codec jpeg slides.mkv -o sealed --key key --force");
  must("mv sealed whole; mkfifo sealed");
  const auto feeder = start("{ head -c $(($(stat -c %s whole) * 9 / 10)) whole; sleep 100; } >sealed");
  const auto player = play("--paused");
  REQUIRE(shows(0));
  act("mousemove 100 100 key period");
  CHECK(shows(1));
  const Clock::time_point asked = Clock::now();
  act("key q");
  CHECK(player->wait().status == 0);
  CHECK(Clock::now() - asked < std::chrono::seconds(20));
}

TEST_CASE_FIXTURE(WindowedPlayer, "keys choose chapters, subtitles and audio, and the window shows them") {
  makeFilm(*this);
  const auto player = play("--paused");
  const auto showsFilm = [&](int number) {
    return eventually([&] {
      const reference::Rgb screen = screenshot();
      return isPicture(at(screen, 4, 90)) && filmPictureNumber(at(screen, 4, 90)) == number;
    });
  };
  const auto hasText = [&](size_t top, bool isWanted) {
    return eventually([&] {
      const reference::Rgb screen = screenshot();
      bool isFound = false;
      for (size_t i = 0; i < size_t{320} * 10; ++i)
        isFound = isFound || !isPicture(at(screen, i % 320, top + i / 320));
      return isFound == isWanted;
    });
  };
  REQUIRE(showsFilm(0));
  const reference::Rgb screen = screenshot();
  for (size_t x = 0; x < 320; ++x)
    CHECK((*at(screen, x, 180 + kBar / 2) == 255) == (x == 80 || x == 81 || x == 239 || x == 240));
  CHECK(hasText(2, false));
  CHECK(eventually([&] {
    act("mousemove 100 100 mousemove 101 100");
    return !isPicture(at(screenshot(), 310, 8)) || !isPicture(at(screenshot(), 312, 8));
  }));

  act("key bracketright bracketright");
  CHECK(showsFilm(30));
  act("key bracketleft");
  CHECK(showsFilm(10));
  CHECK(hasText(162, false));
  act("key s");
  CHECK(hasText(162, true));
  // The bitmaps are passed over.
  act("key s");
  CHECK(hasText(50, true));
  CHECK(hasText(162, false));
  act("key a a space");
  CHECK(eventually([&] { return loudness() > 0.4; }));
}

TEST_CASE_FIXTURE(WindowedPlayer, "a file's name stays text in the title") {
  pack("plain.mp4", R"($'a\e\xe2\x80\xae\xff\n')");
  const auto player = start(display + "exec pixelcrypt play a* --key key --paused");
  CHECK(titleSays(R"(a\x1b\xe2\x80\xae\xff\x0a - 0:00)"));
}

TEST_CASE_FIXTURE(WindowedPlayer, "pause, volume and mute are heard") {
  packCounter(24, "0.5*sin(2000*t)");
  const auto player = play("");
  REQUIRE(eventually([&] { return loudness() > 0.3; }));
  const float full = loudness();
  act("mousemove 100 100 key Down Down Down Down");
  CHECK(eventually([&] { return std::abs(loudness() / full - 0.512) < 0.02; }));
  act("key m");
  CHECK(eventually([&] { return loudness() == 0; }));
  CHECK(titleSays("muted"));
  act("key m");
  CHECK(eventually([&] { return loudness() > 0.1; }));
  act("key space");
  CHECK(eventually([&] { return loudness() == 0; }));
  const int paused = shownNumber();
  CHECK(shownNumber() == paused);
  act("key space");
  CHECK(eventually([&] { return loudness() > 0.1 && shownNumber() > paused; }));
}

TEST_CASE_FIXTURE(WindowedPlayer,
                  "a seek past the end waits on the last picture, whatever the file says of its length") {
  packCounter(24, "0");
  // Through a pipe, neither the video nor the sealed file has a duration.
  for (const char* source :
       {"true",
        "ffmpeg -v error -i counter.mkv -c copy -f matroska -live 1 - | pixelcrypt pack --codec jpeg "
        "- --key key -o - >sealed"}) {
    must(source);
    const auto player = play("");
    REQUIRE(eventually([&] { return shownNumber() >= 0; }));
    act("mousemove 100 100 key Prior");
    CHECK(shows(599));
    CHECK(titleSays("0:24 / 0:24 - paused"));
    act("key Left");
    CHECK(eventually([&] { return shownNumber() > 480 && shownNumber() < 599; }));
    CHECK(player->wait().status == 0);
  }
}

TEST_CASE_FIXTURE(WindowedPlayer, "an audio device that stops taking samples does not stop the pictures") {
  must(
      "ffmpeg -v error -f lavfi -i color=0x141480:s=320x180:d=5 -f lavfi -i sine=d=5:samples_per_frame=128 "
      "-vf 'drawbox=c=0x1c1480:t=fill:enable=gte(t\\,4.9)' -c:v ffv1 -c:a pcm_s16le a.mkv && "
      "pixelcrypt pack --codec jpeg a.mkv -o sealed --key key && mkfifo heard");
  const auto device = start("sleep 100 <heard");
  const auto player = play("");
  CHECK(shows(1));
  must("cat heard >/dev/null");
  CHECK(player->wait().status == 0);
}

TEST_CASE_FIXTURE(WindowedPlayer,
                  "pictures keep to the audio, even from an audio device that runs a fifth slow") {
  packCounter(4, "gte(t,3)*0.5");
  const auto player = play("--dump shown", "SDL_DISKAUDIODELAY=26");
  std::optional<Clock::time_point> heard;
  std::optional<Clock::time_point> seen;
  REQUIRE(eventually([&] {
    if (!heard && loudness() > 0.1) heard = Clock::now();
    const size_t count = list("shown").size();
    if (!seen && count > 0 && picture("shown", count).pixels[1] > 40) seen = Clock::now();
    return heard && seen;
  }));
  CHECK(std::abs(std::chrono::duration<double>(*seen - *heard).count()) < 0.2);
  CHECK(player->wait().status == 0);
}

TEST_CASE_FIXTURE(WindowedPlayer, "a player that cannot keep up drops pictures, and still checks them") {
  must(
      "ffmpeg -v error -f lavfi -i color=s=640x360:r=1000:d=2 -c:v mjpeg fast.mkv && pixelcrypt pack --codec "
      "jpeg "
      "fast.mkv -o sealed --key key --quality 10");
  const Outcome outcome = play("--dump shown")->wait();
  CHECK(outcome.status == 0);
  CHECK(outcome.says("late ones"));
  CHECK(list("shown").size() < 1500);

  Bytes sealed = read("sealed");
  for (size_t i = 0; i < 2; ++i) sealed[sealed.size() / 2 + 100 * i] ^= 1;
  write("sealed", sealed);
  CHECK(play("")->wait().status == 3);
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(WindowedPlayer, "H.264 has the same controls, sealed or with Common Encryption" *
                                      doctest::test_suite("apps/pixelcrypt/window:h264")) {
  program = h264Player();
  if (program.starts_with("env")) program = "pixelcrypt";  // a virtual display needs permission
  packCounter(12, "0.5*sin(2000*t)");
  must(
      "ffmpeg -v error -i counter.mkv -pix_fmt yuv420p -qp 4 -g 40 -x264-params b-adapt=0:open-gop=1 "
      "counter.mp4");
  encryptWithFfmpeg(*this, "-i counter.mp4");
  for (const char* protect :
       {"pixelcrypt pack counter.mp4 --codec copy -o sealed --key key --force", "mv encrypted.mp4 sealed"}) {
    must(protect);
    const auto player = play("--paused --start 2");
    REQUIRE_MESSAGE(shows(50), player->output());
    CHECK(titleSays("sealed - 0:02 / 0:12 - paused"));
    for (const auto& [keys, number] : {std::pair{"period period", 52},
                                       {"comma", 51},
                                       {"comma", 50},
                                       {"Right", 175},
                                       {"Prior", 299},
                                       {"Home", 0}}) {
      act(fmt::format("mousemove 100 100 key {}", keys));
      const std::string pressed = keys;
      CHECK_MESSAGE(shows(number), pressed);
    }
    act("key space");
    CHECK(eventually([&] { return loudness() > 0.3 && shownNumber() > 10; }));
    act("key Prior");
    CHECK(shows(299));
    CHECK(titleSays("0:12 - paused"));
    act("key space");
    CHECK(player->wait().status == 0);
  }

  // The next picture lies behind more audio than the player reads ahead.
  must(
      "ffmpeg -v error -i counter.mkv -f lavfi -i sine=d=50 -map 0:v -map 1 -vf "
      "'select=lt(n\\,5),setpts=N*10/TB' -r 0.1 "
      "-pix_fmt yuv420p -qp 4 -x264-params b-adapt=0:scenecut=0 slides.mp4");
  encryptWithFfmpeg(*this, "-i slides.mp4");
  for (const char* protect :
       {"pixelcrypt pack slides.mp4 --codec copy -o sealed --key key --force", "mv encrypted.mp4 sealed"}) {
    must(protect);
    const auto player = play("--paused");
    for (int number = 0; number < 5; ++number) {
      REQUIRE_MESSAGE(shows(number), number, " after ", std::string(protect));
      act("mousemove 100 100 key period");
    }
  }
}

}  // namespace pxc::test
