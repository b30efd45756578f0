// The player and the viewer end with an error when their window or their device is taken away.
#include "tests/support/faults/faults.h"
#include "tests/support/remote_server.h"

namespace pxc::test {
namespace {

struct LossFixture {
  LossFixture() {
    shared.must(
        "ffmpeg -v error -f lavfi -i color=s=64x48:r=10:d=100 -c:v ffv1 long.mkv && pixelcrypt pack --codec "
        "jpeg long.mkv "
        "-o sealed --key key");
  }

  // The loss is triggered after the first picture.
  static void checkEnds(const std::string& command, const std::string& settings,
                        const std::function<void(Desktop&)>& lose, std::string_view message) {
    Desktop local({400, 300});
    const auto program =
        local.start(fmt::format("{}{} exec timeout 90 {} --dump shown", local.display, settings, command));
    REQUIRE_MESSAGE(eventually([&] { return local.has("shown/000001.ppm"); }), program->output());
    lose(local);
    const Outcome outcome = program->wait();
    CHECK_MESSAGE((outcome.status == 1 && outcome.says(message)), settings, command, "\n", outcome.output);
  }

  // Checks the loss both while pictures arrive and while there is nothing to draw.
  void checkWindowLoss(const std::function<void(Desktop&)>& lose) const {
    const auto onceShown = [&](Desktop& local) {
      REQUIRE(local.titleSays(" - pixelcrypt"));
      lose(local);
    };
    // The validation layer examines the window again while a swapchain is made, and blames the program if
    // the window has just gone.
    for (const std::string& command : {play, play + " --paused", view})
      checkEnds(command, "VK_INSTANCE_LAYERS=", onceShown, "the window is gone");
  }

  Desktop shared{{320, 200}};
  RemoteServer remoteServer{shared};
  std::string play = fmt::format("pixelcrypt play '{}' --key key", shared.path("sealed").native());
  std::string view = "pixelcrypt-remote view --key key " + remoteServer.address;
};

}  // namespace

TEST_SUITE_BEGIN("apps/loss");

TEST_CASE_FIXTURE(LossFixture, "another program destroys the window") {
  checkWindowLoss([](Desktop& local) { local.act(Desktop::onWindow("windowclose")); });
}

TEST_CASE_FIXTURE(LossFixture, "the display closes") {
  checkWindowLoss([](Desktop& local) { local.server.reset(); });
}

TEST_CASE_FIXTURE(LossFixture, "the device is lost") {
  shared.need({"xsetroot"});
  const auto changes = shared.start(
      shared.display + "for ((i = 0; ; ++i)); do xsetroot -solid gray$((i % 100)); sleep 0.1; done");
  int submission = 100;
  for (const Fault fault : {Fault::LossAtSubmit, Fault::LossAtWait, Fault::SilentLoss}) {
    const std::string settings = fmt::format(
        "VK_LAYER_PATH='{0}' "
        "VK_INSTANCE_LAYERS=VK_LAYER_PIXELCRYPT_faults PIXELCRYPT_TEST_FAULT='{1} {2}'",
        testsFolder().native(), static_cast<int>(fault), ++submission);
    for (const std::string& command : {play, view})
      checkEnds(
          command, settings, [](Desktop& /*seat*/) {}, "the device was lost");
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
