// The JPEG shaders, against libjpeg-turbo and against malformed input.
#include <random>

#include "tests/support/clip.h"
#include "vk/device.h"

namespace pxc::test {
namespace {

// The promise is 2 levels. The arithmetic is the same as libjpeg's, so any difference is a regression.
void checkDecodes(Clip& clip, const ReceiverHandle& receiver, const reference::Rgb& image, int quality,
                  JpegLayout layout, frames::HuffmanTables tables = frames::HuffmanTables::Standard) {
  INFO(image.size.width, "x", image.size.height, ", quality ", quality, ", sampling ",
       int{layout.lumaSampling});
  const frames::CodedRectangle coded = frames::encodeJpeg(image.view(), quality, layout, tables);
  REQUIRE(decode(receiver, clip.seal(coded)) == PXC_OK);
  CHECK(reference::largestDifference(pictureOf(receiver), hostDecoded(coded)) == 0);
}

void setIndexWord(Bytes& payload, size_t word, uint32_t value) {
  for (size_t i = 0; i < 4; ++i) payload[4 * word + i] = static_cast<uint8_t>(value >> (8 * i));
}

// Decodes a good picture and then the malformed one. A failure must keep the good picture.
pxc_status statusOfMalformed(const frames::CodedRectangle& good, const frames::CodedRectangle& malformed) {
  Clip clip;
  const ReceiverHandle receiver = clip.receiver();
  REQUIRE(decode(receiver, clip.seal(good)) == PXC_OK);
  const pxc_status status = decode(receiver, clip.seal(malformed));
  if (status != PXC_OK) CHECK(pictureOf(receiver) == hostDecoded(good));
  return status;
}

}  // namespace

TEST_SUITE_BEGIN("vk/jpeg");

TEST_CASE("optimised Huffman tables, down to one symbol, with the longest restart interval") {
  Clip clip;
  const ReceiverHandle receiver = clip.receiver();
  for (const reference::Rgb& image :
       {reference::photograph({1, 1}, 200), reference::photograph({321, 181}, 200),
        reference::Rgb{{48, 40}, Bytes(3UL * 48 * 40, 128)}}) {
    for (const int quality : {1, 15, 49})
      checkDecodes(clip, receiver, image, quality, {2, 8}, frames::HuffmanTables::Optimised);
  }
}

TEST_CASE("photographs from one pixel to 4K") {
  Clip clip;
  const ReceiverHandle receiver = clip.receiver();
  const vk::PhysicalDevice device(query(pxc_engine_get_vulkan, engine()).physical_device);
  const uint32_t longest = std::min(8192U, device.properties.limits.maxImageDimension2D);
  for (const Size size : {Size{1, 1},
                          {2, 3},
                          {4, 9},
                          {5, 2},
                          {16, 16},
                          {17, 33},
                          {321, 181},
                          {longest, 10},
                          {7, longest},
                          {1920, 1080},
                          {3840, 2160}}) {
    const reference::Rgb image = reference::photograph(size, 200);
    for (const JpegLayout layout : {frames::kHalfChroma, frames::kFullChroma})
      checkDecodes(clip, receiver, image, 90, layout);
  }
  CHECK(decode(receiver, clip.seal(codedPhotograph({4097, 10}))) ==
        (longest > 4096 ? PXC_OK : PXC_ERROR_LIMIT));
}

TEST_CASE("noise at every quality and the longest intervals, which use the longest codes and loops") {
  Clip clip;
  const ReceiverHandle receiver = clip.receiver();
  reference::Rgb noise{{203, 77}, randomBytes(size_t{3} * 203 * 77, 1)};
  for (const int quality : {1, 30, 75, 100}) {
    for (const JpegLayout layout : {JpegLayout{2, 1}, {2, 8}, {1, 1}, {1, 16}})
      checkDecodes(clip, receiver, noise, quality, layout);
  }
  for (uint8_t& sample : noise.pixels) sample = sample < 128 ? 0 : 255;
  checkDecodes(clip, receiver, noise, 100, {1, 16});
}

TEST_CASE("each orientation") {
  constexpr Size kSize = {37, 22};
  const frames::CodedRectangle coded = codedPhotograph(kSize, 300);
  const Bytes stored = hostDecoded(coded);
  Clip clip;
  const ReceiverHandle receiver = clip.receiver();
  for (uint8_t orientation = 0; orientation < 8; ++orientation) {
    const bool transposed = (orientation & kTranspose) != 0;
    const size_t width = transposed ? kSize.height : kSize.width;
    const size_t height = transposed ? kSize.width : kSize.height;
    Bytes expected;
    for (size_t i = 0; i < width * height; ++i) {
      const size_t x = (orientation & kMirrorLeftRight) != 0 ? width - 1 - i % width : i % width;
      const size_t y = (orientation & kMirrorTopBottom) != 0 ? height - 1 - i / width : i / width;
      append(expected,
             ByteView(stored).subspan(3 * (transposed ? x * kSize.width + y : y * kSize.width + x), 3));
    }
    REQUIRE(decode(receiver, clip.seal(coded, 0, orientation)) == PXC_OK);
    CHECK(pictureOf(receiver) == expected);
  }
}

TEST_CASE("a forged message leaves the picture as it was, whatever size it claims") {
  Clip clip;
  const ReceiverHandle receiver = clip.receiver();
  const frames::CodedRectangle first = codedPhotograph({64, 48});
  REQUIRE(decode(receiver, clip.seal(first)) == PXC_OK);
  const frames::CodedRectangle second = codedPhotograph({64, 48}, 250);
  const Bytes message = clip.seal(second);
  for (size_t at = 0; at < message.size(); at += at < 60 || at + 20 > message.size() ? 1 : 97) {
    Bytes forged = message;
    forged[at] ^= static_cast<uint8_t>(1 << at % 8);
    INFO("byte ", at);
    CHECK(decode(receiver, forged) == PXC_ERROR_AUTHENTICATION);
    CHECK(pictureOf(receiver) == hostDecoded(first));
  }
  REQUIRE(decode(receiver, message) == PXC_OK);
  CHECK(pictureOf(receiver) == hostDecoded(second));
}

TEST_CASE("sealed offsets that point anywhere are refused") {
  const frames::CodedRectangle good = codedPhotograph({96, 48});
  const size_t words = good.rectangle.jpeg.indexSize(good.rectangle.size) / 4;
  for (size_t word = 0; word < words; ++word) {
    for (const uint32_t value : {good.rectangle.payloadSize + 1, 0x7fffffffU, 0xfffffff8U}) {
      frames::CodedRectangle malformed = codedPhotograph({96, 48}, 250);
      setIndexWord(malformed.payload, word, std::max(value, malformed.rectangle.payloadSize + 1));
      INFO("word ", word);
      CHECK(statusOfMalformed(good, malformed) == PXC_ERROR_FORMAT);
    }
  }
}

TEST_CASE("sealed noise in the tables and the scan never crashes or hangs") {
  const frames::CodedRectangle good = codedPhotograph({200, 100});
  const size_t indexSize = good.rectangle.jpeg.indexSize(good.rectangle.size);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases every time
  int refused = 0;
  for (uint32_t round = 0; round < 60; ++round) {
    frames::CodedRectangle malformed = good;
    const size_t from = round % 3 == 0 ? 0 : indexSize + (round % 3 == 1 ? 0 : 700);
    const size_t span = malformed.payload.size() - from;
    for (uint32_t changes = 1U << round % 15; changes > 0; --changes) {
      malformed.payload[from + random() % span] = round % 4 == 0 ? 0xff : static_cast<uint8_t>(random());
    }
    const pxc_status status = statusOfMalformed(good, malformed);
    CHECK((status == PXC_OK || status == PXC_ERROR_FORMAT));
    refused += status == PXC_ERROR_FORMAT ? 1 : 0;
  }
  CHECK(refused > 30);
}

TEST_CASE("sealed headers past the limits are refused") {
  const frames::CodedRectangle good = codedPhotograph({32, 32});
  const auto expect = [&](pxc_status status, const std::function<void(Rectangle&)>& mutate) {
    frames::CodedRectangle malformed = good;
    mutate(malformed.rectangle);
    CHECK(statusOfMalformed(good, malformed) == status);
  };
  expect(PXC_ERROR_LIMIT, [](Rectangle& r) { r.size = {8193, 32}; });
  expect(PXC_ERROR_LIMIT, [](Rectangle& r) { r.size = {65535, 65535}; });
  expect(PXC_ERROR_FORMAT, [](Rectangle& r) { r.size = {8192, 8192}; });
  expect(PXC_ERROR_FORMAT, [](Rectangle& r) { r.size = {0, 32}; });
  expect(PXC_ERROR_FORMAT, [](Rectangle& r) { r.jpeg = {0, 1}; });
  expect(PXC_ERROR_FORMAT, [](Rectangle& r) { r.jpeg = {2, 0}; });
  expect(PXC_ERROR_FORMAT, [](Rectangle& r) { r.jpeg = {2, 9}; });
  expect(PXC_ERROR_FORMAT, [](Rectangle& r) { ++r.payloadSize; });
  expect(PXC_ERROR_VERSION, [](Rectangle& r) { r.encoding = static_cast<Encoding>(9); });
  CHECK(decode(Clip().receiver(), Bytes(frames::kMaxMessageSize + 1)) == PXC_ERROR_LIMIT);
}

TEST_SUITE_END();

}  // namespace pxc::test
