#include "api/handles.h"
#include "frames/desktop/sender.h"

using namespace pxc;
using namespace pxc::api;

struct pxc_desktop_sender : frames::DesktopSender {
  using DesktopSender::DesktopSender;
  Bytes message;
};

namespace {

template <typename Action>
pxc_status onSender(pxc_desktop_sender* sender, Action action) {
  return guarded([&] { action(required(sender, "the sender")); });
}

frames::PixelView pixelsOf(const pxc_pixels* given) {
  const pxc_pixels pixels = readOptions(&required(given, "the description of the pixels"));
  const size_t rowSize = size_t{4} * pixels.width;
  if (pixels.width == 0 || pixels.height == 0)
    fail(PXC_ERROR_ARGUMENT, "there are no pixels: the width or the height is 0");
  if (pixels.stride != 0 && pixels.stride < rowSize)
    fail(PXC_ERROR_ARGUMENT, "a stride of {} bytes is less than a row's {}", pixels.stride, rowSize);
  if (rawValueOf(pixels.format) != PXC_PIXELS_BGRA && rawValueOf(pixels.format) != PXC_PIXELS_RGBA)
    fail(PXC_ERROR_ARGUMENT, "the pixel format is unknown");
  return {requiredBytes(pixels.data, rowSize, "the pixels' data").data(),
          {pixels.width, pixels.height},
          std::max(pixels.stride, rowSize),
          pixels.format == PXC_PIXELS_RGBA};
}

frames::Area clippedArea(const pxc_rectangle& rectangle) {
  const auto clipped = [](int64_t place) {
    return static_cast<int>(std::clamp<int64_t>(place, 0, kMaxPictureSide));
  };
  return {clipped(rectangle.x), clipped(rectangle.y), clipped(int64_t{rectangle.x} + rectangle.width),
          clipped(int64_t{rectangle.y} + rectangle.height)};
}

}  // namespace

pxc_status pxc_desktop_sender_create(const pxc_desktop_sender_options* options, pxc_desktop_sender** sender) {
  return creating(sender, [&] {
    const pxc_desktop_sender_options given = readOptions(options);
    if (given.quality > 100) fail(PXC_ERROR_ARGUMENT, "the quality is 1 to 100, not {}", given.quality);
    checkFlags(given.flags, PXC_DESKTOP_LOSSLESS);
    frames::DesktopSettings settings{.allowsLossy = !hasFlag(given.flags, PXC_DESKTOP_LOSSLESS)};
    if (given.quality != 0) settings.quality = static_cast<int>(given.quality);
    return std::make_unique<pxc_desktop_sender>(settings);
  });
}

void pxc_desktop_sender_destroy(pxc_desktop_sender* sender) { delete sender; }

pxc_status pxc_desktop_sender_update(pxc_desktop_sender* sender, const pxc_pixels* desktop,
                                     const pxc_rectangle* damage, size_t damage_count) {
  return onSender(sender, [&](pxc_desktop_sender& state) {
    requiredBytes(damage, damage_count, "the damage");
    std::vector<frames::Area> areas;
    for (const pxc_rectangle& rectangle : std::span(damage, damage_count))
      areas.push_back(clippedArea(rectangle));
    state.update(pixelsOf(desktop),
                 damage != nullptr ? std::optional<std::span<const frames::Area>>(areas) : std::nullopt);
  });
}

pxc_status pxc_desktop_sender_set_cursor(pxc_desktop_sender* sender, const pxc_pixels* shape, uint32_t hot_x,
                                         uint32_t hot_y) {
  return onSender(sender, [&](pxc_desktop_sender& state) {
    state.setCursor(pixelsOf(shape), {hot_x, hot_y});
  });
}

pxc_status pxc_desktop_sender_move_pointer(pxc_desktop_sender* sender, int32_t x, int32_t y) {
  return onSender(sender, [&](pxc_desktop_sender& state) { state.movePointer({x, y}); });
}

pxc_status pxc_desktop_sender_set_budget(pxc_desktop_sender* sender, uint64_t bytes) {
  return onSender(sender, [&](pxc_desktop_sender& state) { state.setBudget(bytes); });
}

pxc_status pxc_desktop_sender_accept(pxc_desktop_sender* sender, const void* request, size_t size) {
  return onSender(
      sender, [&](pxc_desktop_sender& state) { state.accept(requiredBytes(request, size, "the request")); });
}

pxc_status pxc_desktop_sender_next(pxc_desktop_sender* sender, int64_t microseconds,
                                   pxc_desktop_packet* message) {
  return onSender(sender, [&](pxc_desktop_sender& state) {
    writeResult(resultStruct(message), {});
    if (microseconds < 0) fail(PXC_ERROR_ARGUMENT, "the time is negative");
    state.message = state.next(microseconds);
    writeResult(*message, {0, state.message.data(), state.message.size()});
  });
}

pxc_status pxc_desktop_sender_finish(pxc_desktop_sender* sender) {
  return onSender(sender, [](pxc_desktop_sender& state) { state.finish(); });
}
