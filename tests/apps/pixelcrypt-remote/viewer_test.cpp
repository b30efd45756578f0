// pixelcrypt-remote from end to end: the viewer's window is on one display, and shows another.
#include <csignal>
#include <set>

#include "tests/apps/pixelcrypt-remote/remote.h"

namespace pxc::test {
namespace {

struct Viewing {
  Viewing()
      : terminal(shared.openTerminal("-geometry 50x12+20+20",
                                     "stty -icanon -isig -iexten; cat setting; exec cat >typed")) {
    view();
  }

  void view() {
    viewer =
        local.start(fmt::format("{}exec pixelcrypt-remote view {} --key key --dump shown --force --no-resize",
                                local.display, shared.address));
    REQUIRE(local.titleSays(shared.address + " - pixelcrypt"));
    pointAt(101, 99);
    pointAt(100, 100);
  }

  void pointAt(int x, int y) const {
    local.act(fmt::format("mousemove {} {}", x, y));
    REQUIRE(eventually([&] {
      return shared.must(shared.display + "xdotool getmouselocation").says(fmt::format("x:{} y:{} ", x, y));
    }));
  }

  void checkTyped(const std::string& text) const {
    eventually([&] { return shared.textOf("typed").size() >= text.size(); });
    CHECK(shared.textOf("typed") == text);
  }

  bool dumpIsExact() const {
    return eventually([&] {
      const size_t count = local.list("shown").size();
      return count > 0 && local.picture("shown", count).pixels == shared.screenshot().pixels;
    });
  }

  // The window has the cursor, and nothing else that the server's screenshot lacks.
  bool windowIsExact(Point pointer) const {
    return eventually([&] {
      const Surface served(shared.screenshot());
      Surface shown = Surface(local.screenshot()).part({}, served.size);
      const Point corner = {pointer.x - 16, pointer.y - 16};
      const bool hasCursor = shown.pixels != served.pixels;
      shown.paste(corner, served.part(corner, {32, 32}));
      return hasCursor && shown.pixels == served.pixels;
    });
  }

  Shared shared;
  Desktop local{{800, 600}};
  std::unique_ptr<Process> terminal;
  std::unique_ptr<Process> viewer;
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt-remote/viewer");

TEST_CASE_FIXTURE(Viewing, "typed keys reach a terminal, and a still screen is exact") {
  shared.need({"ffplay", "xrandr"});
  shared.must(shared.display + "xsetroot -mod 16 16 -fg red -bg white");
  local.act("type 'Hello, <World>! 1+1=2 ~_'");
  local.act("key Return Tab ctrl+a Up F5 shift+Tab KP_7");
  checkTyped("Hello, <World>! 1+1=2 ~_\n\t\x01\x1b[A\x1b[15~\x1b[Z7");

  shared.writeFootage("clip.y4m", {256, 160}, 10);
  const auto player =
      shared.start(shared.display + "exec ffplay -v error -noborder -left 360 -top 210 clip.y4m");
  REQUIRE(eventually([&] {
    const std::vector<uint32_t> video = Surface(shared.screenshot()).part({360, 210}, {256, 160}).pixels;
    return std::set(video.begin(), video.end()).size() > 1000;
  }));

  CHECK(dumpIsExact());
  CHECK(windowIsExact({100, 100}));
  const reference::Rgb screen = shared.screenshot();
  CHECK(Surface(screen).part({624, 5}, {2, 1}).pixels == std::vector<uint32_t>{0xff0000, 0xffffff});

  shared.must(
      shared.display +
      "xrandr --newmode small 0 500 0 0 0 300 0 0 0 && xrandr --addmode screen small && xrandr -s 500x300");
  shared.screenSize = {500, 300};
  CHECK(dumpIsExact());
  CHECK(windowIsExact({100, 100}));
  kill(viewer->id(), SIGTERM);
  CHECK(viewer->wait().status == 0);
}

TEST_CASE_FIXTURE(Viewing, "characters arrive as they were typed, whatever the two layouts") {
  shared.need({"setxkbmap"});
  for (const Desktop* desktop : {static_cast<Desktop*>(&shared), &local}) desktop->act("key Shift_L");
  local.must(local.display + "setxkbmap de");
  shared.must(shared.display + "setxkbmap fr");
  local.act("key z y slash 1 at udiaeresis EuroSign Caps_Lock 38 Caps_Lock ctrl+z");
  checkTyped("zy/1@ü€A\x1a");
  CHECK(shared.holds(0));

  // This key needs Shift only on the server.
  local.act("keydown 10 sleep 1.5 keyup 10");
  CHECK(eventually([&] { return shared.textOf("typed").ends_with("111"); }));
}

TEST_CASE_FIXTURE(Viewing, "a keypad shortcut follows Num Lock, and right Alt modifies a click") {
  // Key 79 is the keypad's 7 and Home, and 108 is right Alt.
  local.act("key ctrl+79 Num_Lock ctrl+79 Num_Lock");
  checkTyped("\x1b[1;5H\x1f");
  local.act("keydown 108 mousedown 1");
  CHECK(shared.holds(2));
  local.act("mouseup 1 keyup 108");
  CHECK(shared.holds(0));
}

TEST_CASE_FIXTURE(
    Viewing,
    "a burst of foreign letters is typed in order, and a killed server leaves the layout as it was") {
  const auto layout = [&] {
    return shared.must(shared.display + "xkbcomp -w 0 $DISPLAY - | grep -c U04 || true").output;
  };
  ManualLink link(shared.address);
  std::string letters;
  for (uint32_t letter = 0x410; letter < 0x450; ++letter) {
    for (const bool down : {true, false})
      link.send(remote::recordOf(remote::KeyInput{0x1000000 + letter, down, true}));
    letters += {static_cast<char>(0xc0 | letter >> 6), static_cast<char>(0x80 | (letter & 63))};
  }
  checkTyped(letters);
  CHECK(layout() != "0\n");
  kill(shared.remoteServer->id(), SIGHUP);
  CHECK(eventually([&] { return layout() == "0\n"; }));
}

TEST_CASE("a frame is shown even if the next has begun to come") {
  const Desktop local({300, 200});
  const File listener = remote::listenOn(remote::resolve("127.0.0.1:0"));
  const auto viewer = local.start(fmt::format("{}exec pixelcrypt-remote view {} --key key", local.display,
                                              remote::addressOf(listener).name()));
  ManualLink link(listener);
  Sending sender;
  sender.accept(link.await(remote::RecordKind::Request).value());
  const Surface desktop = reference::textScreen(local.screenSize);
  sender.update(desktop);
  Messages messages = sender.take();
  sender.update(Surface(Size{4096, 2160}));
  messages.push_back(sender.take().at(0));
  kill(viewer->id(), SIGSTOP);
  for (const Bytes& message : messages) link.send({remote::RecordKind::Message, message});
  kill(viewer->id(), SIGCONT);
  CHECK(eventually([&] { return local.screenshot().pixels == desktop.rgb(); }));
}

TEST_CASE_FIXTURE(Viewing, "buttons and the wheel reach the terminal, also from a scaled window") {
  terminal.reset();
  shared.write("setting", viewOf("\x1b[?1000;1006h"));
  terminal = shared.openTerminal("-geometry 50x12+0+0 -b 0 -bw 0 -fn 6x13",
                                 "stty -icanon; cat setting; exec cat >reports");
  REQUIRE(eventually([&] { return shared.has("reports"); }));
  local.act(Desktop::onWindow("windowsize 320 300"));
  REQUIRE(eventually([&] {
    local.act("mousemove 0 0 mousemove 31 70");
    return shared.must(shared.display + "xdotool getmouselocation").says("x:63 y:41 ");
  }));
  local.act("click 1 click 2 click 3 click 4 click 5");
  const std::string reports =
      "\x1b[<0;11;4M\x1b[<0;11;4m\x1b[<1;11;4M\x1b[<1;11;4m\x1b[<2;11;4M\x1b[<2;11;4m\x1b[<64;11;4M\x1b[<65;"
      "11;4M";
  eventually([&] { return shared.textOf("reports").size() >= reports.size(); });
  CHECK(shared.textOf("reports") == reports);
}

TEST_CASE_FIXTURE(Viewing, "whichever end is killed, keys are released and the viewer comes back") {
  const auto holdDown = [&] {
    local.act("keydown Shift_L mousedown 1");
    REQUIRE(shared.holds(2));
  };
  const auto letGo = [&] {
    CHECK(shared.holds(0));
    local.act("mouseup 1 keyup Shift_L");
  };
  holdDown();
  kill(-shared.remoteServer->id(), SIGKILL);
  letGo();
  CHECK(local.titleSays("(reconnecting)"));
  local.act("type lost");
  shared.must(shared.display + "xsetroot -solid blue");
  shared.serve();
  CHECK(says(*viewer, "reconnected"));
  CHECK(says(*viewer, "new stream key"));
  CHECK(dumpIsExact());

  holdDown();
  kill(viewer->id(), SIGKILL);
  letGo();
  view();
  local.act("type back");
  checkTyped("back");

  // Stopping the viewer simulates a network failure.
  holdDown();
  kill(viewer->id(), SIGSTOP);
  letGo();
  kill(viewer->id(), SIGCONT);

  kill(viewer->id(), SIGUSR1);
  CHECK(says(*viewer, "new stream key"));
  holdDown();
  kill(shared.remoteServer->id(), SIGTERM);
  CHECK(shared.remoteServer->wait().status == 0);
  letGo();
}

TEST_CASE_FIXTURE(Shared, "a headless viewer dumps as many pictures as it is told") {
  must(display + "xsetroot -mod 7 5 -fg red -bg black");
  const std::string command =
      fmt::format("pixelcrypt-remote view {} --key key --headless --frames 1 --dump shown", address);
  must(command);
  CHECK(list("shown").size() == 1);
  CHECK((picture("shown", 1).pixels == screenshot().pixels));
  mustFail(command, 1, "--force");
  mustFail(fmt::format("env -u DISPLAY -u WAYLAND_DISPLAY pixelcrypt-remote view {} --key key", address), 1,
           "--headless");
}

TEST_CASE_FIXTURE(Sandbox, "a server that dies inside a message costs only that message") {
  engine();
  const File listener = remote::listenOn(remote::resolve("127.0.0.1:0"));
  const auto viewer =
      start(fmt::format("exec pixelcrypt-remote view {} --key key --headless --frames 1 --dump shown",
                        remote::addressOf(listener).name()));
  const Surface desktop = reference::textScreen({300, 200});
  std::optional<ManualLink> link(listener);
  const Bytes firstOffer = link->await(remote::RecordKind::Request).value();
  link->send({remote::RecordKind::Message, reference::BareSender().grantFor(firstOffer)});
  REQUIRE(link->await(remote::RecordKind::Done));
  // The sockets hold only a part of this.
  kill(viewer->id(), SIGSTOP);
  link->send({remote::RecordKind::Message, Bytes(60 * kMiB)});
  link.reset();
  kill(viewer->id(), SIGCONT);

  link.emplace(listener);
  const Bytes offer = link->await(remote::RecordKind::Request).value();
  CHECK(offer != firstOffer);
  Sending sender;
  sender.accept(offer);
  sender.update(desktop);
  for (const Bytes& message : sender.take()) link->send({remote::RecordKind::Message, message});
  const Outcome outcome = viewer->wait();
  CHECK((outcome.status == 0 && outcome.says("reconnected") && !outcome.says("a message")));
  CHECK((picture("shown", 1).pixels == desktop.rgb()));
}

TEST_SUITE_END();

}  // namespace pxc::test
