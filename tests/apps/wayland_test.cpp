// The programs' windows on Wayland, where a hidden window is never told to draw.
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <thread>

#include "tests/support/compositor.h"
#include "tests/support/remote_server.h"

namespace pxc::test {
namespace {

using namespace std::chrono_literals;

// The share of a CPU that the process's main thread takes or queues for, so that a loaded machine hides no
// busy loop. It is the least of some samples, since a program may have work to finish first.
double busyShare(const Process& process) {
  const auto busySeconds = [&] {
    double running = 0;
    double runnable = 0;
    REQUIRE((std::ifstream(fmt::format("/proc/{}/schedstat", process.id())) >> running >> runnable).good());
    return (running + runnable) / 1e9;
  };
  double least = 1;
  for (int sample = 0; sample < 20 && least > 0.01; ++sample) {
    const double before = busySeconds();
    std::this_thread::sleep_for(250ms);
    least = std::min(least, (busySeconds() - before) / 0.25);
  }
  return least;
}

bool endsWith(Process& process, int status) {
  const bool hasEnded = eventually([&] {
    siginfo_t info{};
    return waitid(P_PID, process.id(), &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
  });
  if (!hasEnded) kill(process.id(), SIGKILL);
  const Outcome outcome = process.wait();
  if (outcome.status != status) MESSAGE("status ", outcome.status, ": ", outcome.output);
  return outcome.status == status;
}

struct Wayland : Compositor {
  // Returns true if the middle of the screen eventually has this colour.
  bool shows(std::array<int, 3> colour) const {
    return eventually([&] {
      const Bytes screen = screenshot().pixels;
      const size_t middle = 3 * (size_t{kScreen.height} / 2 * kScreen.width + kScreen.width / 2);
      return std::equal(colour.begin(), colour.end(), &screen[middle],
                        [](int wanted, int seen) { return std::abs(wanted - seen) < 8; });
    });
  }

  // Red for three seconds, and then blue. The audio is a ramp whose level tells the time, in hundreds of
  // seconds.
  std::unique_ptr<Process> play(int seconds, const char* options = "") const {
    must(
        fmt::format("ffmpeg -v error -f lavfi -i "
                    "\"color=s=64x36:r=10:d={0},format=gbrp,geq=r='255*lt(T,3)':g=0:b='255*gte(T,3)'\" "
                    "-f lavfi -i 'aevalsrc=t/100|t/100:s=48000:d={0}' -c:v ffv1 -c:a flac clip.mkv && "
                    "pixelcrypt pack --codec jpeg clip.mkv -o sealed --key key",
                    seconds));
    return startClient(fmt::format("pixelcrypt play sealed --key key {}", options));
  }

  // Returns how many seconds of audio have played.
  float secondsHeard() const {
    const Bytes heard = read("heard");
    std::vector<float> samples(heard.size() / sizeof(float) + 1);
    std::copy_n(heard.begin(), heard.size() / sizeof(float) * sizeof(float),
                reinterpret_cast<uint8_t*>(samples.data()));
    return 100 * std::ranges::max(samples);
  }

  static constexpr std::array kRed = {255, 0, 0};
  static constexpr std::array kBlue = {0, 0, 255};
};

}  // namespace

TEST_SUITE_BEGIN("apps/wayland");

TEST_CASE_FIXTURE(Wayland, "a hidden player's audio goes on, and it draws again when it is shown") {
  const auto player = play(90);
  REQUIRE_MESSAGE(describes("sealed - 0:0"), player->output());
  hideWindows();
  const float hiddenAt = secondsHeard();
  REQUIRE(eventually([&] { return secondsHeard() > hiddenAt + 3; }));
  showWindows();
  CHECK(shows(kBlue));
  type('q');
  CHECK(endsWith(*player, 0));
}

TEST_CASE_FIXTURE(Wayland, "a hidden player ends on time") {
  const auto player = play(5);
  REQUIRE_MESSAGE(describes("sealed - 0:0"), player->output());
  hideWindows();
  const auto hiddenAt = std::chrono::steady_clock::now();
  CHECK(endsWith(*player, 0));
  CHECK(std::chrono::steady_clock::now() - hiddenAt < 15s);
  CHECK(secondsHeard() > 4.5);
}

TEST_CASE_FIXTURE(Wayland, "a paused player rests, fills the screen, and ends with its compositor") {
  swayCommand("for_window '[title=pixelcrypt]' floating enable");
  const auto player = play(5, "--paused");
  REQUIRE_MESSAGE(shows(kRed), player->output());
  const Bytes windowed = screenshot().pixels;
  const auto leftEdgeIsRed = [&] {
    return screenshot().pixels[3 * size_t{kScreen.height} / 2 * kScreen.width] > 200;
  };
  CHECK(!leftEdgeIsRed());
  type('f');
  CHECK(eventually(leftEdgeIsRed));
  type('f');
  CHECK(eventually([&] { return screenshot().pixels == windowed; }));
  hideWindows();
  CHECK(busyShare(*player) < 0.2);
  stop();
  CHECK(endsWith(*player, 0));
}

TEST_CASE_FIXTURE(Wayland, "a hidden viewer follows the desktop, rests, and draws again when it is shown") {
  need({"xsetroot"});
  const Desktop shared({320, 200});
  const RemoteServer remoteServer(shared);
  const auto paint = [&](const char* colour) {
    shared.must(fmt::format("{}xsetroot -solid '{}'", shared.display, colour));
  };
  paint("#ff0000");
  shared.act("mousemove 0 0");
  const auto viewer =
      startClient(fmt::format("pixelcrypt-remote view {} --key key --dump shown", remoteServer.address));
  REQUIRE_MESSAGE(shows(kRed), viewer->output());
  CHECK(busyShare(*viewer) < 0.2);

  hideWindows();
  // There are more changes than any swapchain has images.
  for (int blue = 248; blue <= 255; ++blue) {
    paint(fmt::format("#0000{:02x}", blue).c_str());
    REQUIRE(eventually([&] {
      const size_t count = list("shown").size();
      return count > 0 && picture("shown", count).pixels.back() == blue;
    }));
  }
  CHECK(busyShare(*viewer) < 0.2);
  showWindows();
  CHECK(shows(kBlue));
  stop();
  CHECK(endsWith(*viewer, 0));
}

TEST_CASE_FIXTURE(
    Wayland,
    "the viewer shares its clipboard, takes shortcuts and media keys, and is sharp on a scaled screen") {
  need({"wl-copy", "xclip", "xinput", "xrandr", "xsetroot"});
  const Desktop shared({1000, 700});
  const RemoteServer remoteServer(shared);
  shared.must(shared.display + "xsetroot -mod 7 5 -fg red -bg white; xdotool mousemove 0 0");
  const auto keys =
      shared.start(shared.display + "exec stdbuf -oL xinput test 'Virtual core XTEST keyboard'");
  const auto arrives = [&](int code, const char* keysym) {
    tap(code, keysym);
    return eventually(
        [&] { return keys->output().find(fmt::format("key press   {} ", code + 8)) != std::string::npos; });
  };
  swayCommand("output '*' scale 2");
  swayCommand("bindsym F5 kill");
  const auto owner = startClient("wl-copy --foreground 'Grüße, 世界'");
  REQUIRE(eventually([&] { return startClient("wl-paste")->wait().says("世界"); }));
  const auto viewer = startClient(fmt::format("pixelcrypt-remote view {} --key key", remoteServer.address));

  const auto lowerPart = [](const reference::Rgb& screen) {
    return Bytes(screen.pixels.end() - 100000, screen.pixels.end());
  };
  REQUIRE(eventually([&] { return shared.must(shared.display + "xrandr").says("current 800 x 600"); }));
  CHECK(eventually([&] { return lowerPart(screenshot()) == lowerPart(shared.screenshot()); }));
  CHECK(eventually([&] {
    return shared.run(shared.display + "timeout 5 xclip -o -selection clipboard").says("Grüße, 世界");
  }));
  CHECK(arrives(164, "XF86AudioPlay"));
  const auto remoteOwner = shared.start(shared.display + "echo naïve | xclip -quiet -selection clipboard");
  CHECK(eventually([&] { return startClient("timeout 5 wl-paste")->wait().says("naïve"); }));

  tap(97, "Control_R");
  REQUIRE(describes("right Ctrl frees"));
  CHECK(arrives(63, "F5"));
  tap(97, "Control_R");
  REQUIRE(describes(remoteServer.address + " - pixelcrypt"));
  tap(63, "F5");
  CHECK(endsWith(*viewer, 0));
}

TEST_CASE_FIXTURE(Wayland, "Xwayland is not shared, since its root window shows no desktop") {
  need({"Xwayland"});
  const auto xwayland = startClient("Xwayland -rootless -displayfd 1 -nolisten tcp 2>/dev/null");
  REQUIRE(eventually([&] { return xwayland->output().ends_with('\n'); }));
  mustFail(fmt::format("timeout 20 pixelcrypt-remote serve --display :{} --key key --listen 127.0.0.1:0",
                       std::stoi(xwayland->output())),
           1, "Xwayland");
}

TEST_CASE_FIXTURE(Wayland, "hidden, pixels goes on to its end, rests there, and can be closed") {
  const auto pixels = startClient("pixelcrypt pixels");
  REQUIRE_MESSAGE(describes("pixelcrypt - "), pixels->output());
  hideWindows();
  REQUIRE(describes("The image is decrypted"));
  CHECK(busyShare(*pixels) < 0.2);
  showWindows();
  CHECK(busyShare(*pixels) < 0.2);
  hideWindows();
  swayCommand("'[title=pixelcrypt]' kill");
  CHECK(endsWith(*pixels, 0));
}

// This is how "ssh -X" leaves the environment on a machine where the user also has a desktop.
TEST_CASE_FIXTURE(Wayland, "a window opens on the X11 display that is named, not on the default compositor") {
  Desktop forwarded({320, 200});
  forwarded.pack("plain.mp4");
  must(fmt::format("ln -s '{}' wayland-0", socket().native()));
  const auto player = forwarded.start(fmt::format(
      "{}XDG_RUNTIME_DIR='{}' XDG_SESSION_TYPE=tty exec pixelcrypt play sealed --key key --paused",
      forwarded.display, path(".").native()));
  CHECK(forwarded.titleSays("sealed - 0:00"));
}

TEST_SUITE_END();

}  // namespace pxc::test
