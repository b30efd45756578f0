// The clipboard, the desktop's size and the keyboard's grab, with a window manager on the viewer's display.
#include <csignal>
#include <thread>

#include "tests/apps/pixelcrypt-remote/remote.h"

namespace pxc::test {
namespace {

using remote::RecordKind;
using namespace std::chrono_literals;

constexpr std::string_view kText = "Grüße, 世界 🙂\r\n\tsecond line\n";

std::unique_ptr<Process> copyOn(const Desktop& desktop, std::string_view text) {
  desktop.write("copied", viewOf(text));
  auto owner = desktop.start(desktop.display + "exec xclip -quiet -selection clipboard copied");
  REQUIRE(says(*owner, "Waiting"));
  return owner;
}

bool pastes(const Desktop& desktop, std::string_view text) {
  desktop.run(desktop.display + "timeout 10 xclip -o -selection clipboard >pasted");
  return std::ranges::equal(desktop.read("pasted"), viewOf(text));
}

bool comesToPaste(const Desktop& desktop, std::string_view text) {
  return eventually([&] { return pastes(desktop, text); });
}

bool hasSize(const Desktop& desktop, std::string_view size) {
  return desktop.must(desktop.display + "xrandr").says(fmt::format("current {},", size));
}

struct Working {
  Working() {
    local.need({"openbox", "xclip", "xrandr"});
    manager = local.start(local.display + "exec openbox --sm-disable");
    REQUIRE(eventually([&] { return local.run(local.display + "xdotool get_num_desktops").status == 0; }));
    other = local.start(local.display + "exec xterm -T other -geometry 10x2+0+0");
    focus("other");
  }

  void view(const std::string& options = "") {
    viewer = local.start(
        fmt::format("{}exec pixelcrypt-remote view {} --key key {}", local.display, shared.address, options));
    focus("pixelcrypt");
  }

  void focus(const char* title) const {
    REQUIRE(eventually([&] {
      return local
          .run(fmt::format("{}xdotool search --onlyvisible --name {} windowactivate sleep 0.1 "
                           "getactivewindow getwindowname",
                           local.display, title))
          .says(title);
    }));
  }

  bool comesToSize(std::string_view size) const {
    return eventually([&] { return hasSize(shared, size); });
  }

  Shared shared{{1000, 700}};
  Desktop local{{900, 650}};
  std::unique_ptr<Process> manager;
  std::unique_ptr<Process> other;
  std::unique_ptr<Process> viewer;
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt-remote/sharing");

TEST_CASE_FIXTURE(Working, "the clipboard goes both ways, and the viewer's only while it has the focus") {
  view();
  auto owner = copyOn(shared, kText);
  CHECK(comesToPaste(local, kText));

  focus("other");
  auto localOwner = copyOn(local, "a password");
  std::this_thread::sleep_for(1500ms);
  CHECK(pastes(shared, kText));
  focus("pixelcrypt");
  CHECK(comesToPaste(shared, "a password"));

  // xclip sends this much in pieces.
  const std::string longest(remote::kMaxClipboardSize, 'a');
  owner = copyOn(shared, longest);
  CHECK(comesToPaste(local, longest));
  owner = copyOn(shared, longest + longest + "b");
  CHECK(says(*shared.remoteServer, "more than 1 MiB"));
  CHECK(pastes(shared, longest + longest + "b"));
  CHECK(pastes(local, longest));

  focus("other");
  localOwner = copyOn(local, "b" + longest.substr(1));
  focus("pixelcrypt");
  CHECK(comesToPaste(shared, "b" + longest.substr(1)));
}

TEST_CASE_FIXTURE(Working, "a viewer with --no-clipboard neither sends nor takes one") {
  const auto localOwner = copyOn(local, "mine");
  view("--no-clipboard");
  std::this_thread::sleep_for(1s);
  CHECK(pastes(shared, ""));
  const auto owner = copyOn(shared, "theirs");
  std::this_thread::sleep_for(1s);
  CHECK(pastes(local, "mine"));
}

TEST_CASE_FIXTURE(Shared, "the server enforces --no-clipboard and --view-only, whatever a viewer sends") {
  need({"xclip", "xrandr"});
  for (const std::string options : {"--view-only", "--no-clipboard", ""}) {
    INFO(options);
    serve(options);
    ManualViewer viewer(address);
    viewer.follow(*this);
    const auto owner = copyOn(*this, "theirs");
    CHECK(viewer.link.await(RecordKind::Clipboard, options.empty() ? 60s : 1s).has_value() ==
          options.empty());
    viewer.link.send({RecordKind::Clipboard, {'x'}});
    viewer.link.send(remote::recordOf(Size{320, 200}));
    viewer.link.send(remote::recordOf(remote::KeyInput{0xffe1, true}));
    viewer.catchUp(1s);
    CHECK(holds(options == "--view-only" ? 0 : 1));
    CHECK(eventually([&] { return hasSize(*this, options == "--view-only" ? "640 x 400" : "320 x 200"); }));
    CHECK(pastes(*this, options.empty() ? "x" : "theirs"));
    kill(remoteServer->id(), SIGTERM);
    CHECK(remoteServer->wait().status == 0);
    CHECK(hasSize(*this, "640 x 400"));
    CHECK(!must(display + "xrandr").says("pixelcrypt"));
  }
}

TEST_CASE_FIXTURE(Shared, "a viewer whose text or size is out of bounds is dropped") {
  for (const remote::Record& wrong : {remote::Record{RecordKind::Clipboard},
                                      {RecordKind::Clipboard, {'a', 0, 'b'}},
                                      {RecordKind::Clipboard, {0xc0, 0xaf}},
                                      {RecordKind::Clipboard, {0xe4, 0xb8}},
                                      remote::recordOf(Size{63, 400}),
                                      remote::recordOf(Size{640, 8193}),
                                      {RecordKind::Resize, {1, 0, 1}}}) {
    ManualLink link(address);
    link.send(wrong);
    CHECK(statusOf([&] { link.await(RecordKind::Message); }) == PXC_ERROR_IO);
  }
  ManualViewer(address).follow(*this);
}

TEST_CASE_FIXTURE(Working, "a stopped program that has the viewer's clipboard does not stop the viewer") {
  const auto owner = copyOn(local, kText);
  kill(owner->id(), SIGSTOP);
  view();
  CHECK(says(*viewer, "does not answer"));
  local.act(Desktop::onWindow("windowsize 501 333"));
  CHECK(comesToSize("501 x 333"));
  kill(owner->id(), SIGCONT);
  focus("other");
  focus("pixelcrypt");
  CHECK(comesToPaste(shared, kText));
}

TEST_CASE_FIXTURE(Working, "the desktop follows the window, pixel for pixel, and again after a restart") {
  shared.must(shared.display + "xsetroot -mod 7 5 -fg red -bg white");
  shared.act("mousemove 0 0");
  view();
  local.act(Desktop::onWindow("windowsize 501 333"));
  CHECK(comesToSize("501 x 333"));
  local.act("key ctrl+alt+Return");
  CHECK(comesToSize("900 x 650"));
  shared.screenSize = local.screenSize;
  const auto lowerPart = [](const Desktop& desktop) {
    return Surface(desktop.screenshot()).part({0, 400}, {900, 250}).pixels;
  };
  CHECK(eventually([&] { return lowerPart(local) == lowerPart(shared); }));
  local.act("key ctrl+alt+Return");
  CHECK(comesToSize("501 x 333"));
  CHECK(shared.holds(0));

  kill(shared.remoteServer->id(), SIGTERM);
  shared.remoteServer->wait();
  CHECK(hasSize(shared, "1000 x 700"));
  shared.serve();
  CHECK(comesToSize("501 x 333"));
}

TEST_CASE_FIXTURE(Working,
                  "with the keyboard grabbed, Alt+F4 and Alt+Tab go to the desktop, as media keys do") {
  const auto keys =
      shared.start(shared.display + "exec stdbuf -oL xinput test 'Virtual core XTEST keyboard'");
  const auto arrives = [&](const char* chord, int code) {
    local.act(fmt::format("key {}", chord));
    return says(*keys, fmt::format("key press   {} ", code));
  };
  view();
  CHECK(arrives("XF86AudioPlay", 172));
  CHECK(arrives("XF86AudioRaiseVolume", 123));
  // Key 105 is right Ctrl, which a chord leaves as a modifier.
  CHECK(arrives("105+a", 38));
  CHECK(local.titleSays(shared.address + " - pixelcrypt"));
  local.act("key 105");
  REQUIRE(local.titleSays("right Ctrl frees the keyboard"));
  CHECK(arrives("alt+F4", 70));
  CHECK(arrives("alt+Tab", 23));
  local.act("key 105");
  REQUIRE(local.titleSays(shared.address + " - pixelcrypt"));
  local.act("key alt+F4");
  CHECK(viewer->wait().status == 0);
  CHECK(shared.holds(0));
}

TEST_SUITE_END();

}  // namespace pxc::test
