// Small updates take one dispatch, and larger ones several. Both must behave alike, and follow each other.
#include "tests/support/thin_client.h"

namespace pxc::test {
namespace {

struct RawUpdates {
  RawUpdates() {
    REQUIRE(receiver.apply({sender.grantFor(receiver.request())}) == PXC_OK);
    REQUIRE(receiver.apply({noiseOf(desktop.size, true)}) == PXC_OK);
  }

  Bytes noiseOf(Size size, bool isKey = false) {
    const Surface noise = reference::noise(size, ++seed);
    desktop.paste({}, noise);
    Bytes bgr = noise.rgb();
    for (size_t i = 0; i < bgr.size(); i += 3) std::swap(bgr[i], bgr[i + 2]);
    frames::CodedUpdate update{{.size = desktop.size}};
    update.add({.size = size, .encoding = Encoding::Raw}, bgr);
    return sender.seal(update, isKey);
  }

  Receiving receiver{4};
  reference::BareSender sender;
  Surface desktop{Size{640, 48}};
  uint64_t seed = 0;
};

constexpr Size kSmall = {9, 9};
constexpr Size kLarge = {60, 40};

}  // namespace

TEST_SUITE_BEGIN("frames/desktop/small_update");

TEST_CASE_FIXTURE(RawUpdates,
                  "every length up to a few blocks, and each side of the limits on bytes and tiles") {
  const auto check = [&](Size size) {
    INFO(size.width, "x", size.height);
    REQUIRE(receiver.apply({noiseOf(size)}) == PXC_OK);
    REQUIRE(receiver.shows(desktop));
  };
  for (uint32_t width = 1; width <= 22; ++width) check({width, 1});
  for (uint32_t width = 430; width <= 460; ++width) check({width, 3});
  for (const uint32_t width : {511, 512, 513}) check({width, 1});
}

TEST_CASE("nothing is drawn behind a forgery, whatever the sizes of the two") {
  for (const Size forgedSize : {kSmall, kLarge}) {
    for (const Size nextSize : {kSmall, kLarge}) {
      RawUpdates client;
      Messages messages = {client.noiseOf(nextSize)};
      const Surface before = client.desktop;
      for (const Size size : {forgedSize, nextSize, forgedSize}) messages.push_back(client.noiseOf(size));
      messages[1][messages[1].size() / 2] ^= 1;
      CHECK(client.receiver.apply(messages) == PXC_ERROR_AUTHENTICATION);
      CHECK(client.receiver.shows(before));
    }
  }
}

TEST_CASE_FIXTURE(RawUpdates, "small and large updates in flight are drawn in their order") {
  Messages messages;
  for (uint32_t i = 0; i < 12; ++i)
    messages.push_back(noiseOf(i % 3 == 0 ? Size{60 - i, 40} : Size{20 - i, 9}));
  REQUIRE(receiver.apply(messages) == PXC_OK);
  CHECK(receiver.shows(desktop));
}

TEST_SUITE_END();

}  // namespace pxc::test
