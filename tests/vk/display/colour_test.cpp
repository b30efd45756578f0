// The colour shader against the standards' formulas.
#include <chrono>
#include <numeric>

#include "tests/vk/display/itu_reference.h"
#include "tests/vk/display/pictures.h"

namespace pxc::test {
namespace {

using Range = ColourTags::Range;
constexpr ColourTags kHdr10 = {9, 16, 9, Range::Limited};

// Its luma does not end on a binding's alignment, and its cropped size is odd.
PictureFormat croppedFormat(Sampling sampling, ColourTags tags, uint8_t chromaLocation = 0) {
  return {{70, 38}, {4, 2}, {63, 33}, sampling, tags, std::nullopt, chromaLocation};
}

double codeAt(ByteView planes, const PictureFormat& format, size_t index) {
  return format.sampling == kNv12 ? planes[index] : (planes[2 * index] | planes[2 * index + 1] << 8) >> 6;
}

itu::Triple codesAt(ByteView planes, const PictureFormat& format, uint32_t x, uint32_t y) {
  const size_t stride = format.codedSize.width;
  const auto [left, top] = format.cropOrigin;
  itu::Triple codes = {codeAt(planes, format, (top + y) * stride + left + x)};
  const double across = (x - format.chromaLocation % 2 * 0.5) / 2;
  const double down = (y - std::array{0.5, 0.0, 1.0}.at(format.chromaLocation / 2)) / 2;
  for (const double row : {std::floor(down), std::floor(down) + 1}) {
    for (const double column : {std::floor(across), std::floor(across) + 1}) {
      const auto within = [](double at, uint32_t side) {
        return std::min<size_t>(static_cast<size_t>(std::max(at, 0.0)), (side - 1) / 2);
      };
      const size_t pair =
          (format.codedSize.height + top / 2 + within(row, format.croppedSize.height)) * stride + left +
          2 * within(column, format.croppedSize.width);
      for (const size_t part : {0, 1})
        codes[1 + part] += (1 - std::abs(row - down)) * (1 - std::abs(column - across)) *
                           codeAt(planes, format, pair + part);
    }
  }
  return codes;
}

Bytes flatP010(const PictureFormat& format, uint32_t luma) {
  Bytes planes(format.totalBytes());
  for (size_t i = 0; i < planes.size(); i += 2) {
    const uint32_t code = i < format.lumaBytes() ? luma : 512;
    planes[i] = static_cast<uint8_t>(code << 6);
    planes[i + 1] = static_cast<uint8_t>(code >> 2);
  }
  return planes;
}

struct Formulas : Colouring {
  // Noise reaches every corner of the YCbCr cube. Rounding errs by half a step, and dithering by under one.
  void checkNoise(const PictureFormat& format, uint16_t statedPeak = 0, double peak = 1000) {
    const ColourTags& tags = format.colour;
    const std::string name = fmt::format(
        "{} bits, primaries {}, transfer {}, matrix {}, location {}, peak {}", format.sampling.bitDepth,
        tags.primaries, tags.transfer, tags.matrix, format.chromaLocation, statedPeak);
    INFO(name);
    const Bytes planes = randomBytes(format.totalBytes(), 7);
    const RgbPicture found{format.croppedSize,
                           shown(uploaded(planes, format, {.peakLuminance = statedPeak}))};
    double worst = 0;
    for (uint32_t i = 0; i < found.size.width * found.size.height; ++i) {
      const Point at = {i % found.size.width, i / found.size.width};
      const itu::Triple wanted = itu::displayed(
          itu::signalOf(codesAt(planes, format, at.x, at.y), format.sampling.bitDepth, tags), tags, peak);
      for (uint32_t channel = 0; channel < 3; ++channel)
        worst = std::max(worst, std::abs(found.at(at.x, at.y, channel) - 255 * wanted[channel]));
    }
    fmt::print("{}: within {:.2f}\n", name, worst);
    CHECK(worst < (format.sampling == kNv12 ? 0.75 : 1.25));
  }

  double meanOfGrey(ColourTags tags, uint32_t luma) {
    const PictureFormat format{{8, 8}, {}, {8, 8}, kP010, tags};
    const Bytes rgb = shown(uploaded(flatP010(format, luma), format));
    return std::accumulate(rgb.begin(), rgb.end(), 0.0) / static_cast<double>(rgb.size());
  }
};

}  // namespace

TEST_SUITE_BEGIN("vk/display/colour");

TEST_CASE_FIXTURE(Formulas, "each matrix, range, depth and chroma location") {
  for (const Sampling sampling : {kNv12, kP010}) {
    for (const uint8_t matrix : Bytes{1, 4, 6, 7, 8, 9}) {
      for (const Range range : {Range::Limited, Range::Full})
        checkNoise(croppedFormat(sampling, {1, 1, matrix, range}));
    }
    for (uint8_t location = 1; location < 6; ++location)
      checkNoise(croppedFormat(sampling, {1, 1, 1, Range::Limited}, location));
  }
}

TEST_CASE_FIXTURE(Formulas, "wide primaries, PQ and HLG") {
  for (const Sampling sampling : {kNv12, kP010}) {
    checkNoise(croppedFormat(sampling, {9, 14, 9, Range::Limited}));
    checkNoise(croppedFormat(sampling, {12, 13, 1, Range::Full}));
    const PictureFormat pq = croppedFormat(sampling, kHdr10, 2);
    checkNoise(pq);
    for (const uint16_t peak : std::initializer_list<uint16_t>{100, 203, 204, 4000})
      checkNoise(pq, peak, peak);
    checkNoise(pq, UINT16_MAX, 10000);
    const PictureFormat hlg = croppedFormat(sampling, {9, 18, 9, Range::Limited});
    checkNoise(hlg);
    checkNoise(hlg, 2000, 2000);
    checkNoise(hlg, 1, 400);
  }
}

TEST_CASE_FIXTURE(Formulas, "dithering keeps the two low bits, and leaves black and white clean") {
  for (uint32_t luma = 500; luma < 504; ++luma)
    CHECK(std::abs(meanOfGrey({1, 1, 1, Range::Limited}, luma) - 255.0 * (luma - 64) / 876) < 0.01);
  for (const ColourTags& tags :
       {ColourTags{1, 1, 1, Range::Limited}, kHdr10, ColourTags{9, 18, 9, Range::Limited}}) {
    CHECK(meanOfGrey(tags, 64) == 0);
    CHECK(meanOfGrey(tags, 940) == 255);
  }
}

TEST_CASE_FIXTURE(Formulas, "the stream's tags override the container's, and untagged HDR is BT.2020") {
  const Bytes planes = randomBytes(croppedFormat(kP010, {}).totalBytes(), 3);
  const auto seen = [&](ColourTags stream, const Appearance& container) {
    return shown(uploaded(planes, croppedFormat(kP010, stream), container));
  };
  const Bytes wanted = seen(kHdr10, {});
  CHECK(seen({}, {.colour = Colour::Bt2020, .primaries = 9, .transfer = 16}) == wanted);
  CHECK(seen(kHdr10, {.colour = Colour::Bt709, .primaries = 1, .transfer = 18}) == wanted);
  CHECK(seen({.transfer = 16}, {}) == wanted);
  CHECK(seen({}, {.colour = Colour::Bt2020}) != wanted);
  // BT.601's primaries are too near BT.709's for players to convert them.
  CHECK(seen({6, 6, 6}, {}) == seen({1, 1, 6}, {}));
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("vk/display/colour:largest");

TEST_CASE_FIXTURE(Formulas, "the largest 10-bit picture is converted to its last row") {
  const Size coded = {kMaxPictureSide, kMaxPictureSide};
  checkNoise({coded, {coded.width - 64, coded.height - 32}, {64, 32}, kP010, kHdr10});
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("vk/display/colour:speed");

TEST_CASE_FIXTURE(Formulas, "a discrete GPU tone-maps and scales 4K at 250 frames a second") {
  if (!onDiscreteGpu()) skipSuite("there is no discrete GPU");
  const PictureFormat format{{3840, 2160}, {}, {3840, 2160}, kP010, kHdr10};
  const Planes planes = uploaded(randomBytes(format.totalBytes(), 1), format);
  const vk::Device device(vulkan);
  vk::Compositor compositor(device);
  const auto rateOf = [&](int frames) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < frames; ++i) {
      compositor.take(colour.convert(planes), format.croppedSize);
      compositor.draw({2560, 1440});
    }
    return frames / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  rateOf(100);
  const double rate = rateOf(1000);
  fmt::print("{:.0f} frames a second\n", rate);
  CHECK(rate > 250);
}

TEST_SUITE_END();

}  // namespace pxc::test
