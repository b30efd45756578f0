// What a sender does with a budget of bytes.
#include <random>

#include "tests/support/thin_client.h"

namespace pxc::test {
namespace {

using reference::textScreen;
using reference::videoFrame;

constexpr Size kVideo = {640, 352};

struct Budgeted : ThinClient {
  Budgeted() { send(desktop); }

  void setBudget(uint64_t bytes) { checkStatus(pxc_desktop_sender_set_budget(sender.handle(), bytes)); }
  // Each frame is a little brighter or darker, so that no copy can stand for it.
  pxc_rectangle nextPicture() {
    Surface picture = videoFrame(kVideo, ++count);
    for (uint32_t& pixel : picture.pixels) pixel = (pixel & 0xf8f8f8) | count % 8 * 0x010101;
    return desktop.paste({}, picture);
  }
  size_t sizeAfter(int frames) {
    size_t size = 0;
    for (int frame = 0; frame < frames; ++frame) size = sizeOf(send(desktop, {nextPicture()}));
    return size;
  }

  Surface desktop{{800, 480}, 0x204060};
  uint32_t count = 0;
};

}  // namespace

TEST_SUITE_BEGIN("frames/desktop/budget");

TEST_CASE_FIXTURE(Budgeted, "a video fits its budget, between the lowest quality and the cap") {
  const size_t full = sizeAfter(1);
  for (const size_t budget : {full / 3, full * 3 / 4}) {
    setBudget(budget);
    CHECK(static_cast<double>(sizeAfter(6)) == doctest::Approx(static_cast<double>(budget)).epsilon(0.2));
  }
  setBudget(10 * full);
  CHECK(static_cast<double>(sizeAfter(1)) == doctest::Approx(static_cast<double>(full)).epsilon(0.1));

  setBudget(1);
  CHECK(sizeAfter(1) > full / 10);
}

TEST_CASE_FIXTURE(Budgeted, "a still picture goes again without loss, a budget at a time") {
  constexpr size_t kBudget = 30000;
  setBudget(kBudget);
  sizeAfter(1);
  const Messages refreshes = deliver(frames::Planner::kStillTime);
  for (const Bytes& message : refreshes) CHECK(message.size() < kBudget + 8000);
  CHECK(receiver.shows(desktop));
}

TEST_CASE_FIXTURE(Budgeted, "with no budget an echo goes alone, and nothing that waited is lost") {
  sizeAfter(1);
  setBudget(0);
  const Surface before(reference::Rgb{desktop.size, receiver.rgb()});
  const Surface letter = textScreen({18, 18}, 1);
  CHECK(sizeOf(send(desktop, {nextPicture(), desktop.paste({300, 440}, letter)})) < 1000);
  Surface expected = before;
  expected.paste({300, 440}, letter);
  CHECK(receiver.shows(expected));
  CHECK(deliver(frames::Planner::kStillTime).empty());
  CHECK(send(desktop, {desktop.paste({}, textScreen(desktop.size, 2))}).empty());

  checkStatus(pxc_desktop_sender_finish(sender.handle()));
  deliver();
  CHECK((receiver.state.ended != 0 && receiver.shows(desktop)));
}

TEST_CASE_FIXTURE(Budgeted, "whatever the budgets were, a still desktop ends exact") {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  for (int round = 0; round < 5; ++round) {
    for (int change = 0; change < 12; ++change) {
      setBudget(std::array<uint64_t, 4>{0, 0, 5000, UINT64_MAX}[below(4)]);
      const Size size = {1 + below(300), 1 + below(200)};
      const Point place = {below(500), below(280)};
      const uint32_t kind = below(3);
      sender.update(
          desktop,
          {kind == 0 ? nextPicture()
                     : desktop.paste(place, kind == 1 ? textScreen(size, change)
                                                      : desktop.part({below(500), below(280)}, size))});
      deliver(below(200000));
    }
    setBudget(200000);
    deliver();
    deliver(frames::Planner::kStillTime);
    REQUIRE(receiver.shows(desktop));
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
