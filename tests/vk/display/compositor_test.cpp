// Scaling against a direct convolution in double precision, and the placing of the picture and the overlay.
#include <cmath>
#include <numbers>

#include "api/handles.h"
#include "tests/support/sandbox.h"
#include "tests/vk/display/pictures.h"

namespace pxc::test {
namespace {

struct Composing {
  vk::Device device{query(pxc_engine_get_vulkan, engine())};
  vk::Compositor compositor{device, vk::Sharing::None, vk::Filter::Lanczos};
};

// Returns each source pixel that contributes to an output pixel, with its weight.
std::vector<std::pair<uint32_t, double>> contributions(vk::Filter filter, uint32_t from, uint32_t to,
                                                       uint32_t pixel) {
  const double centre = (pixel + 0.5) * from / to;
  const double width = filter == vk::Filter::Lanczos ? std::max(1.0, 1.0 * from / to) : 1;
  std::vector<std::pair<uint32_t, double>> found;
  for (auto i = static_cast<int>(centre - 3 * width) - 1; i < centre + 3 * width; ++i) {
    const double x = std::abs(i + 0.5 - centre) / width;
    const double angle = std::numbers::pi * std::max(x, 1e-9);
    const double lanczos = x < 3 ? 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle) : 0;
    found.emplace_back(std::clamp<int>(i, 0, static_cast<int>(from) - 1),
                       filter == vk::Filter::Lanczos ? lanczos : std::max(0.0, 1 - x));
  }
  return found;
}

Bytes convolved(const RgbPicture& picture, Size size, vk::Filter filter) {
  Bytes rgb;
  for (uint32_t i = 0; i < size.width * size.height; ++i) {
    const auto columns = contributions(filter, picture.size.width, size.width, i % size.width);
    std::array<double, 3> sums{};
    double total = 0;
    for (const auto& [y, down] : contributions(filter, picture.size.height, size.height, i / size.width)) {
      for (const auto& [x, across] : columns) {
        total += down * across;
        for (uint32_t channel = 0; channel < 3; ++channel)
          sums[channel] += down * across * picture.at(x, y, channel);
      }
    }
    for (const double sum : sums)
      rgb.push_back(static_cast<uint8_t>(std::lround(std::clamp(sum / total, 0.0, 255.0))));
  }
  return rgb;
}

}  // namespace

TEST_SUITE_BEGIN("vk/display/compositor");

TEST_CASE_FIXTURE(Composing, "each filter enlarges, shrinks and stretches as its definition does") {
  for (const vk::Filter filter : {vk::Filter::Lanczos, vk::Filter::Bilinear}) {
    vk::Compositor scaling(device, vk::Sharing::None, filter);
    for (const auto& sizes : std::vector<std::pair<Size, Size>>{{{21, 13}, {67, 41}},
                                                                {{97, 61}, {23, 17}},
                                                                {{40, 30}, {53, 30}},
                                                                {{20, 50}, {45, 19}},
                                                                {{1, 1}, {9, 5}},
                                                                {{2, 3}, {7, 2}},
                                                                {{33, 17}, {1, 1}}}) {
      const auto [from, to] = sizes;
      INFO("from ", sizes.first.width, " to ", sizes.second.width);
      const RgbPicture picture = RgbPicture::noise(from);
      give(scaling, picture, to);
      CHECK(reference::largestDifference(drawn(scaling, to).rgb, convolved(picture, to, filter)) <= 1);
    }
  }
}

TEST_CASE_FIXTURE(Composing, "the widest picture shrinks to a pixel, and the widest output is filled") {
  const uint32_t side = std::min(kMaxShownSide, device.limits().maxImageDimension2D);
  RgbPicture halves{{side, 1}, Bytes(size_t{3} * side)};
  std::fill_n(halves.rgb.rbegin(), halves.rgb.size() / 2, 200);
  give(compositor, halves, {1, 1});
  CHECK(drawn(compositor, {1, 1}).rgb == Bytes(3, 100));
  give(compositor, {{2, 2}, Bytes(12, 77)}, {side, 1});
  CHECK(drawn(compositor, {side, 1}).rgb == Bytes(size_t{3} * side, 77));
  CHECK(statusOf([&] { compositor.draw({kMaxShownSide + 1, 1}); }) == PXC_ERROR_LIMIT);
  CHECK(statusOf([&] { compositor.draw({0, 1}); }) == PXC_ERROR_ARGUMENT);
}

TEST_CASE_FIXTURE(Composing,
                  "a picture at its own size is exact, between black bars, until it is forgotten") {
  const RgbPicture picture = RgbPicture::noise({37, 20});
  give(compositor, picture, picture.size);
  CHECK(drawn(compositor, picture.size).rgb == picture.rgb);
  Bytes boxed(size_t{3} * 37 * 30);
  std::ranges::copy(picture.rgb, &boxed[size_t{3} * 37 * 5]);
  CHECK(drawn(compositor, {37, 30}).rgb == boxed);
  VkImage image = compositor.draw({37, 30}).handle();
  compositor.forget();
  CHECK(drawn(compositor, {37, 30}).rgb == Bytes(boxed.size()));
  CHECK(compositor.draw({37, 30}).handle() == image);
}

TEST_CASE_FIXTURE(Composing, "the overlay is blended, clipped, and kept until it is set again") {
  const RgbPicture picture = RgbPicture::noise({40, 24});
  give(compositor, picture, picture.size);
  Bytes over = randomBytes(size_t{4} * 19 * 9, 5);
  for (size_t i = 0; i < over.size(); ++i) over[i] = std::min(over[i], over[i | 3]);
  compositor.setOverlay({{30, 20}, {19, 9}, over});
  Bytes wanted = picture.rgb;
  for (size_t y = 0; y < 4; ++y) {
    for (size_t i = 0; i < 30; ++i) {
      const uint8_t* pixel = &over[4 * (19 * y + i / 3)];
      uint8_t& under = wanted[3 * (40 * (20 + y) + 30) + i];
      under = static_cast<uint8_t>(pixel[i % 3] + std::lround(under * (255 - pixel[3]) / 255.0));
    }
  }
  CHECK(reference::largestDifference(drawn(compositor, picture.size).rgb, wanted) <= 1);
  CHECK(statusOf([&] { compositor.setOverlay({{}, {19, 10}, over}); }) == PXC_ERROR_ARGUMENT);
  CHECK(reference::largestDifference(drawn(compositor, picture.size).rgb, wanted) <= 1);
  compositor.setOverlay({{40, 0}, {19, 9}, over});
  CHECK(drawn(compositor, picture.size).rgb == picture.rgb);
  compositor.setOverlay({});
  CHECK(drawn(compositor, picture.size).rgb == picture.rgb);
}

TEST_CASE_FIXTURE(Composing, "drawing waits for one point of a timeline and signals another") {
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE, 3};
  const auto timeline =
      device.make(device->vkCreateSemaphore, device->vkDestroySemaphore,
                  VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type}, "make a semaphore");
  compositor.draw({8, 8}, {timeline.get(), 3});
  compositor.draw({8, 8}, {}, {timeline.get(), 4});
  compositor.draw({9, 8}, {timeline.get(), 4}, {timeline.get(), 7});
  // A driver may signal the semaphore a moment after the fence.
  CHECK(eventually([&] {
    uint64_t value = 0;
    REQUIRE(device->vkGetSemaphoreCounterValueKHR(device.handle(), timeline.get(), &value) == VK_SUCCESS);
    return value == 7;
  }));
}

TEST_SUITE_END();

}  // namespace pxc::test
