// Protected, or refused: what the programs and the API do on a machine that cannot keep the promise.
#include "apps/common/monitors.h"
#include "tests/support/desktop.h"
#include "tests/support/mock_driver/mock_driver.h"
#include "tests/support/video/encrypted_files.h"

namespace pxc::test {
namespace {

constexpr const char* kNoPermission = "unset PIXELCRYPT_ALLOW_UNPROTECTED; ";

void skipUnlessSoftware() {
  if (onDiscreteGpu()) skipSuite("the GPU is a discrete one, and needs no permission");
}

size_t warningsIn(const Outcome& outcome) {
  size_t count = 0;
  for (size_t at = 0; (at = outcome.output.find("warning: ", at)) != std::string::npos; ++at) ++count;
  return count;
}

// A sysfs with the two GPUs of a laptop.
struct Sysfs : Sandbox {
  static constexpr const char* kIntegrated = "0000:00:02.0";
  static constexpr const char* kDiscrete = "0000:01:00.0";

  Sysfs() {
    must(
        fmt::format("mkdir -p class/drm/{{card0,card1,renderD128}} bus/pci/devices/{{{0},{1}}}; "
                    "ln -s $PWD/bus/pci/devices/{0} class/drm/card0/device; "
                    "ln -s $PWD/bus/pci/devices/{1} class/drm/card1/device",
                    kIntegrated, kDiscrete));
  }
  void setConnector(const char* name, const char* status, const char* enabled) const {
    must(fmt::format("mkdir -p class/drm/{0}; cd class/drm/{0}; echo {1} >status; echo {2} >enabled", name,
                     status, enabled));
  }
  std::string detour() const { return app::detourToMonitors(kDiscrete, path(".")); }
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/permission");

TEST_CASE_FIXTURE(EncryptedFiles, "play refuses a software GPU, and with permission warns once") {
  skipUnlessSoftware();
  pack("plain.mp4");
  must("cat key >>keys");
  for (const char* file : {"sealed", "cenc/cbcs.mp4"}) {
    const std::string play = fmt::format("pixelcrypt play {} --key keys --headless --frames 2", file);
    for (const char* setting : {"", "PIXELCRYPT_ALLOW_UNPROTECTED=0 ", "PIXELCRYPT_ALLOW_UNPROTECTED= "}) {
      mustFail(kNoPermission + (setting + play) + " --dump shown", 1,
               "is a software GPU, which protects nothing: keys and plaintext are in host memory. Use a "
               "discrete GPU, "
               "or accept that with --allow-unprotected");
    }
    CHECK(warningsIn(must(kNoPermission + play + " --allow-unprotected")) == 1);
    CHECK(warningsIn(must("PIXELCRYPT_ALLOW_UNPROTECTED=1 " + play)) == 1);
  }
}

TEST_CASE_FIXTURE(EncryptedFiles, "commands whose plaintext is on the host need no permission") {
  skipUnlessSoftware();
  for (const char* command :
       {"pixelcrypt pack media/plain.mp4 -o sealed --key key", "pixelcrypt unpack sealed -o a.mkv --key key",
        "pixelcrypt unpack cenc/cenc.mp4 -o b.mp4 --key keys",
        "pixelcrypt cipher encrypt --cipher aes-128-ecb --key key keys encrypted",
        "pixelcrypt-bench vk/aes-128-ctr --size 1 --warm-up 0"})
    must(kNoPermission + std::string(command));
}

TEST_CASE("a window and the viewer are refused too, and pixels is not") {
  const Desktop desktop({320, 240});
  skipUnlessSoftware();
  desktop.pack("plain.mp4");
  const std::string start = kNoPermission + desktop.display;
  desktop.mustFail(start + "pixelcrypt play sealed --key key", 1, "--allow-unprotected");

  const auto server =
      desktop.start(start + "exec pixelcrypt-remote serve --display $DISPLAY --key key --listen 127.0.0.1:0");
  constexpr std::string_view kHost = "127.0.0.1:";
  REQUIRE(eventually([&] { return server->output().find(kHost) != std::string::npos; }));
  const int port = std::stoi(server->output().substr(server->output().find(kHost) + kHost.size()));
  for (const char* mode : {"", "--headless"}) {
    const std::string view =
        fmt::format("{}pixelcrypt-remote view 127.0.0.1:{} --key key --frames 1 {}", start, port, mode);
    desktop.mustFail(view, 1, "--allow-unprotected");
    CHECK(warningsIn(desktop.must(view + " --allow-unprotected")) == 1);
  }
  const auto pixels = desktop.start(start + "exec pixelcrypt pixels");
  CHECK(desktop.titleSays("round"));
}

TEST_CASE_FIXTURE(
    EncryptedFiles,
    "an integrated GPU is refused, and so is a discrete one that must leave decoding to the CPU") {
  pack("plain.mp4");
  const auto play = [](const char* driver, const char* arguments) {
    return fmt::format("{}{}pixelcrypt play {} --headless --frames 2", kNoPermission, withMockDriver(driver),
                       arguments);
  };
  CHECK(must(play("geforce", "sealed --key key")).output.empty());
  CHECK(must(play("geforce", "cenc/cenc.mp4 --key keys")).output.empty());
  mustFail(play("anv,integrated", "sealed --key key"), 1, "shares system RAM");
  encryptWithFfmpeg(*this, "-i media/ten-bit.mp4");
  for (const auto& [driver, file, cause] :
       {std::tuple{"geforce,no-decoder", "cenc/cenc.mp4 --key keys", "no Vulkan video decoder"},
        {"geforce", "encrypted.mp4 --key key", "10 bits"}}) {
    const Outcome refused = run(play(driver, file));
    CHECK(refused.status == 1);
    for (const char* part : {"decoding on the CPU", cause, "--allow-unprotected"})
      CHECK_MESSAGE(refused.says(part), refused.output);
    CHECK(!refused.says("unpack"));
    CHECK(warningsIn(must(play(driver, file) + " --allow-unprotected")) == 1);
  }
}

TEST_CASE("a discrete GPU is refused a window on a virtual display") {
  const Desktop desktop({320, 240});
  desktop.pack("plain.mp4");
  const std::string play = kNoPermission + desktop.display + withMockDriver("geforce") +
                           "pixelcrypt play sealed --key key --frames 2";
  desktop.mustFail(play, 1,
                   "pictures may cross system RAM on their way from Mock GeForce to the screen, because the "
                   "display is a virtual one");
  CHECK(warningsIn(desktop.must(play + " --allow-unprotected")) == 1);
}

TEST_CASE("each way of making an engine needs the flag or the variable") {
  skipUnlessSoftware();
  pxc_vulkan_device device = query(pxc_engine_get_vulkan, engine());
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment just now
  unsetenv("PIXELCRYPT_ALLOW_UNPROTECTED");
  for (const char* backend : {"auto", "vk", "gl"}) {
    CHECK(statusOf([&] { createEngine(backend); }) == PXC_ERROR_UNPROTECTED);
    CHECK(std::string_view(pxc_error_message()).find("is a software GPU") != std::string_view::npos);
    CHECK(statusOf([&] { createEngine(backend, nullptr, nullptr, PXC_ALLOW_UNPROTECTED); }) == PXC_OK);
  }
  CHECK(statusOf([&] { createEngine(device); }) == PXC_ERROR_UNPROTECTED);
  CHECK(statusOf([&] { createEngine(device, PXC_ALLOW_UNPROTECTED); }) == PXC_OK);
  CHECK(statusOf([&] { createEngine("cpu"); }) == PXC_OK);
  setenv("PIXELCRYPT_ALLOW_UNPROTECTED", "1", 1);
  // NOLINTEND(concurrency-mt-unsafe)
  CHECK(statusOf([&] { createEngine(device); }) == PXC_OK);
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(Sysfs, "a window is safe only if every monitor is on its GPU" *
                             doctest::test_suite("apps/pixelcrypt/permission:monitors")) {
  CHECK(detour() == "no monitor is known to be connected to it");
  must(fmt::format("echo 1 >bus/pci/devices/{}/boot_vga", kDiscrete));
  CHECK(detour().empty());
  setConnector("card1-DP-1", "disconnected", "disabled");
  CHECK(detour() == "no monitor is known to be connected to it");
  setConnector("card1-HDMI-A-1", "connected", "enabled");
  CHECK(detour().empty());
  setConnector("card0-eDP-1", "connected", "disabled");
  CHECK(detour().empty());
  setConnector("card0-eDP-1", "connected", "enabled");
  CHECK(detour() == "another GPU drives the monitor eDP-1");
}

}  // namespace pxc::test
