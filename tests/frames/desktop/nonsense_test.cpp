// Updates written out from docs/format.md, and malformed updates from a sender that holds the key.
#include <random>

#include "tests/support/thin_client.h"

namespace pxc::test {
namespace {

struct ManualUpdates {
  ManualUpdates() { REQUIRE(receiver.apply({sender.grantFor(receiver.request())}) == PXC_OK); }

  pxc_status send(const frames::CodedUpdate& update) { return receiver.apply({sender.seal(update, true)}); }

  // 6x3 pixels in two columns of quads.
  static frames::CodedUpdate smallTile(std::optional<std::pair<size_t, uint32_t>> changedWord = {}) {
    // Red, green and blue; the quads RRRR, GBRG and BBBB.
    std::vector<uint32_t> words = {3, 3, 0x00ff0000, 0x00ff00ff, 0, 0xaa4900};
    // The index; then both columns change, by 2-bit numbers from quad 0: the first in row 1 to quad 1, and
    // the second in rows 0 and 2, to quads 2 and 1.
    words.insert(words.end(), {1, 0x20003, 0, 0b010, 0b101, 0b011001});
    if (changedWord) words[changedWord->first] = changedWord->second;
    return {
        {.size = {6, 3}, .rectangles = {{.size = {6, 3}, .encoding = Encoding::Tiles, .payloadSize = 24}}},
        copyOf(bytesOf(words))};
  }

  Receiving receiver;
  reference::BareSender sender;
};

}  // namespace

TEST_SUITE_BEGIN("frames/desktop/nonsense");

TEST_CASE_FIXTURE(ManualUpdates, "tiles, raw pixels and copies are as the format says") {
  constexpr uint32_t kR = 0xff0000;
  constexpr uint32_t kG = 0xff00;
  constexpr uint32_t kB = 0xff;
  Surface expected(Size{6, 3});
  expected.pixels = {kR, kR, kR, kR, kB, kB, kG, kB, kR, kG, kB, kB, kG, kB, kR, kG, kG, kB};
  REQUIRE(send(smallTile()) == PXC_OK);
  CHECK(receiver.shows(expected));

  frames::CodedUpdate update{{.size = expected.size}};
  update.add({.x = 1, .y = 1, .size = {5, 2}, .encoding = Encoding::Copy, .source = {0, 0}}, {});
  update.add({.x = 2, .y = 2, .size = {2, 1}, .encoding = Encoding::Raw}, Bytes{1, 2, 3, 4, 5, 6});
  REQUIRE(receiver.apply({sender.seal(update, false)}) == PXC_OK);
  expected.pixels = {kR, kR, kR, kR, kB, kB, kG, kR, kR, kR, kR, kB, kG, kG, 0x030201, 0x060504, kG, kB};
  CHECK(receiver.shows(expected));
}

TEST_CASE_FIXTURE(ManualUpdates, "a count, an offset or a number that is out of range draws nothing") {
  frames::CodedUpdate grey{{.size = {6, 3}}};
  grey.add({.size = {6, 3}, .encoding = Encoding::Raw}, Bytes(54, 0x77));
  REQUIRE(send(grey) == PXC_OK);
  const std::vector<std::pair<size_t, uint32_t>> faults = {
      {0, 0},          {0, 1 << 24},  {0, UINT32_MAX}, {1, 2}, {1, UINT32_MAX}, {5, 0xaa4903}, {6, 6},
      {6, UINT32_MAX}, {7, 0x190003}, {7, 0x2ffff},    {8, 3}, {8, UINT32_MAX}, {11, 0b111001}};
  for (const auto& fault : faults) {
    frames::CodedUpdate update = smallTile(fault);
    CHECK_MESSAGE(send(update) == PXC_ERROR_FORMAT, "word ", fault.first);
    // With a cursor, it takes the path of a large update.
    update.add({.size = {1, 1}, .encoding = Encoding::Cursor}, Bytes(4));
    CHECK_MESSAGE(send(update) == PXC_ERROR_FORMAT, "word ", fault.first);
    CHECK(receiver.shows(Surface({6, 3}, 0x777777)));
  }
  frames::CodedUpdate valid = smallTile();
  valid.add({.size = {1, 1}, .encoding = Encoding::Cursor}, Bytes(4));
  CHECK(send(valid) == PXC_OK);
}

TEST_CASE_FIXTURE(ManualUpdates, "an impossible header is refused") {
  const auto statusWith = [&](Size size, const Rectangle& rectangle, size_t bytes, size_t count = 1) {
    frames::CodedUpdate update{{.size = size}};
    for (size_t i = 0; i < count; ++i) update.add(rectangle, Bytes(bytes));
    return send(update);
  };
  CHECK(statusWith({8, 8}, {.x = 7, .size = {2, 1}, .encoding = Encoding::Raw}, 6) == PXC_ERROR_FORMAT);
  CHECK(statusWith({8, 8}, {.size = {2, 2}, .encoding = Encoding::Raw}, 8) == PXC_ERROR_FORMAT);
  CHECK(statusWith({8, 8}, {.size = {0, 2}, .encoding = Encoding::Raw}, 0) == PXC_ERROR_FORMAT);
  CHECK(statusWith({8, 8}, {.size = {4, 4}, .encoding = Encoding::Copy, .source = {0, 5}}, 0) ==
        PXC_ERROR_FORMAT);
  CHECK(statusWith({8, 8}, {.size = {257, 1}, .encoding = Encoding::Cursor}, 1028) == PXC_ERROR_FORMAT);
  CHECK(statusWith({8, 8}, {.size = {4, 4}, .encoding = Encoding::Copy}, 0, 17) == PXC_ERROR_LIMIT);
  CHECK(statusWith({8193, 8}, {.size = {1, 1}, .encoding = Encoding::Raw}, 3) == PXC_ERROR_LIMIT);
  CHECK(statusWith({8, 8}, {.size = {4, 4}, .encoding = static_cast<Encoding>(99)}, 4) == PXC_ERROR_VERSION);
  CHECK(statusOf([&] { receiver.images(); }) == PXC_ERROR_STATE);
}

TEST_CASE_FIXTURE(ManualUpdates, "damaged payloads are drawn whole or not at all") {
  Surface desktop = reference::textScreen({192, 96});
  desktop.paste({128, 0}, reference::videoFrame({64, 96}, 0));
  frames::Planner planner(desktop.size, true);
  const frames::CodedUpdate valid = reference::codeChanges(planner, desktop, true);
  frames::CodedUpdate blank{{.size = desktop.size}};
  blank.add({.size = desktop.size, .encoding = Encoding::Raw}, Bytes(3 * desktop.pixels.size()));
  std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  int refused = 0;
  for (int round = 0; round < 200; ++round) {
    REQUIRE(send(blank) == PXC_OK);
    frames::CodedUpdate damaged = valid;
    for (int i = 0; i <= round % 16; ++i)
      damaged.payload[random() % damaged.payload.size()] = static_cast<uint8_t>(random());
    const pxc_status status = send(damaged);
    REQUIRE((status == PXC_OK || status == PXC_ERROR_FORMAT));
    CHECK(receiver.shows(Surface(desktop.size)) == (status != PXC_OK));
    refused += status != PXC_OK ? 1 : 0;
  }
  CHECK((refused > 0 && refused < 200));
}

TEST_SUITE_END();

}  // namespace pxc::test
