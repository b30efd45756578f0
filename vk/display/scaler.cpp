#include "vk/display/scaler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include "shaders/scale_bilinear.h"
#include "shaders/scale_first.h"
#include "shaders/scale_second.h"

namespace pxc::vk {
namespace {

constexpr double kLobes = 3;
constexpr Size kScaleGroup = {16, 8};

// This must match the push constants of shaders/display/scale.glsl.
struct ScalePush {
  Point origin;
  Size size;
  uint32_t axis;
  uint32_t tapCount;
};

// This must match the push constants of shaders/display/scale_bilinear.comp.
struct BilinearPush {
  Point origin;
  Size size;
  Size sourceSize;
};

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

double lanczos(double x) { return std::abs(x) < kLobes ? sinc(x) * sinc(x / kLobes) : 0; }

// Taps past an edge are added to the edge's own. So there are no more taps than source pixels, which keeps
// the shader's loop within llvmpipe's limit.
std::vector<uint32_t> lanczosTable(uint32_t from, uint32_t to) {
  const double step = 1.0 * from / to;
  const double widening = std::max(step, 1.0);
  const auto reach = static_cast<int64_t>(std::ceil(2 * kLobes * widening));
  const int64_t count = std::min<int64_t>(reach, from);
  std::vector<uint32_t> table((count + 1) * to);
  for (uint32_t pixel = 0; pixel < to; ++pixel) {
    const double centre = (pixel + 0.5) * step - 0.5;
    const int64_t start = static_cast<int64_t>(std::floor(centre - kLobes * widening)) + 1;
    const int64_t first = std::clamp<int64_t>(start, 0, from - count);
    std::vector<double> weights(count);
    for (int64_t tap = start; tap < start + reach; ++tap)
      weights[std::clamp<int64_t>(tap, 0, from - 1) - first] +=
          lanczos((static_cast<double>(tap) - centre) / widening);
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    table[pixel] = static_cast<uint32_t>(first);
    for (int64_t tap = 0; tap < count; ++tap)
      table[(tap + 1) * to + pixel] = std::bit_cast<uint32_t>(static_cast<float>(weights[tap] / sum));
  }
  return table;
}

}  // namespace

VkRect2D fitted(Size picture, Size room) {
  const double scale = std::min(1.0 * room.width / picture.width, 1.0 * room.height / picture.height);
  const auto scaled = [scale](uint32_t side, uint32_t limit) {
    return std::clamp(static_cast<uint32_t>(std::lround(scale * side)), 1U, limit);
  };
  const Size size = {scaled(picture.width, room.width), scaled(picture.height, room.height)};
  return {{static_cast<int32_t>(room.width - size.width) / 2,
           static_cast<int32_t>(room.height - size.height) / 2},
          {size.width, size.height}};
}

Filter defaultFilter(const Device& device) {
  return device.physical().kind == DeviceKind::Software ? Filter::Bilinear : Filter::Lanczos;
}

Scaler::Scaler(const Device& device, Filter filter) : device_(device), filter_(filter) {}

void Scaler::record(Commands& commands, const Image& source, const Image& target, VkRect2D area) {
  const Point origin = {static_cast<uint32_t>(area.offset.x), static_cast<uint32_t>(area.offset.y)};
  const Size size = {area.extent.width, area.extent.height};
  if (size == source.size()) {
    commands.stage("copy");
    const VkImageCopy region{
        Image::kLayer, {}, Image::kLayer, {area.offset.x, area.offset.y, 0}, {size.width, size.height, 1}};
    device_->vkCmdCopyImage(commands.handle(), source.handle(), VK_IMAGE_LAYOUT_GENERAL, target.handle(),
                            VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  } else if (filter_ == Filter::Lanczos) {
    recordLanczos(commands, source, target, origin, size);
  } else {
    recordBilinear(commands, source, target, origin, size);
  }
}

void Scaler::prepareTaps(Taps& taps, uint32_t from, uint32_t to) {
  if (taps.from == from && taps.to == to) return;
  const std::vector<uint32_t> table = lanczosTable(from, to);
  const size_t bytes = table.size() * sizeof table[0];
  auto staged = std::make_unique<DeviceBuffer>(device_, bytes, Placement::Host);
  auto onDevice = std::make_unique<DeviceBuffer>(device_, bytes, Placement::Device);
  std::memcpy(staged->mapped().data(), table.data(), bytes);
  Commands upload(device_);
  upload.begin();
  upload.copy(onDevice->memory(), staged->memory(), bytes);
  upload.submitAndWait();
  taps = {from, to, static_cast<uint32_t>(table.size() / to - 1), std::move(onDevice)};
}

void Scaler::recordLanczos(Commands& commands, const Image& source, const Image& target, Point origin,
                           Size size) {
  constexpr Bindings kBindings = {.buffers = 1, .image = true, .sourceImage = true};
  if (!firstPass_) firstPass_.emplace(device_, kScaleFirstSpirv, kBindings);
  if (!secondPass_) secondPass_.emplace(device_, kScaleSecondSpirv, kBindings);
  const Size from = source.size();
  prepareTaps(taps_[0], from.width, size.width);
  prepareTaps(taps_[1], from.height, size.height);
  // The axis that leaves fewer pixels goes first.
  const uint32_t firstAxis = uint64_t{size.width} * from.height < uint64_t{from.width} * size.height ? 0 : 1;
  const Size between = firstAxis == 0 ? Size{size.width, from.height} : Size{from.width, size.height};
  if (!intermediate_ || intermediate_->size() != between)
    intermediate_ = std::make_unique<Image>(device_, between, Sharing::None, VK_FORMAT_R16G16B16A16_SFLOAT);
  commands.changeLayout(intermediate_->handle(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);

  const auto pass = [&](const Pipeline& pipeline, const Image& in, const Image& out, ScalePush push) {
    const Taps& taps = taps_.at(push.axis);
    push.tapCount = taps.count;
    commands.stage(push.axis == 0 ? "scale-across" : "scale-down");
    commands.dispatch({.pipeline = pipeline,
                       .buffers = {{taps.table->memory(), taps.table->size()}},
                       .push = viewOf(&push, sizeof push),
                       .groups = groupsFor(push.size, kScaleGroup),
                       .image = out.view(),
                       .sourceImage = in.view()});
  };
  pass(*firstPass_, source, *intermediate_, {{}, between, firstAxis, 0});
  pass(*secondPass_, *intermediate_, target, {origin, size, 1 - firstAxis, 0});
}

void Scaler::recordBilinear(Commands& commands, const Image& source, const Image& target, Point origin,
                            Size size) {
  if (!bilinear_)
    bilinear_.emplace(device_, kScaleBilinearSpirv,
                      Bindings{.buffers = 0, .image = true, .sourceImage = true});
  const BilinearPush push{origin, size, source.size()};
  commands.stage("scale");
  commands.dispatch({.pipeline = *bilinear_,
                     .buffers = {},
                     .push = viewOf(&push, sizeof push),
                     .groups = groupsFor(size, kScaleGroup),
                     .image = target.view(),
                     .sourceImage = source.view()});
}

}  // namespace pxc::vk
