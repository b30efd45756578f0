#include "api/handles.h"
#include "frames/desktop/receiver.h"
#include "vk/backend.h"

using namespace pxc;
using namespace pxc::api;

struct pxc_desktop_receiver : OnEngine<frames::DesktopReceiver> {
  using OnEngine::OnEngine;
  Bytes request;
};

namespace {

constexpr uint32_t kDefaultInFlight = 3;
constexpr uint32_t kMaxInFlight = 16;

template <typename Action>
pxc_status onDesktop(const pxc_desktop_receiver* receiver, Action action) {
  return guarded([&] {
    const Lock lock(required(receiver, "the receiver").engine->mutex);
    action(*receiver->object);
  });
}

pxc_desktop_state describe(const frames::DesktopReceiver& receiver) {
  const frames::DesktopState& state = receiver.state();
  const Point pointer = state.pointer.value_or(Point{});
  return {.pictures = state.pictures,
          .keys = state.keys,
          .time = state.time,
          .width = state.size.width,
          .height = state.size.height,
          .in_flight = static_cast<uint32_t>(receiver.inFlight()),
          .partial = state.partial ? 1 : 0,
          .ended = state.ended ? 1 : 0,
          .cursor_shown = state.pointer && state.cursorSize.width > 0 ? 1 : 0,
          .pointer_x = static_cast<int32_t>(pointer.x),
          .pointer_y = static_cast<int32_t>(pointer.y),
          .cursor_width = state.cursorSize.width,
          .cursor_height = state.cursorSize.height,
          .cursor_hot_x = state.hotSpot.x,
          .cursor_hot_y = state.hotSpot.y};
}

}  // namespace

pxc_status pxc_desktop_receiver_create(pxc_engine* engine, const pxc_desktop_receiver_options* options,
                                       pxc_desktop_receiver** receiver) {
  return creating(receiver, [&] {
    const EnginePtr& owner = required(engine, "the engine").engine;
    const uint64_t inFlight = readOptions(options).messages_in_flight;
    if (inFlight > kMaxInFlight) fail(PXC_ERROR_LIMIT, "at most {} messages can be in flight", kMaxInFlight);
    const Lock lock(owner->mutex);
    return std::make_unique<pxc_desktop_receiver>(
        owner, std::make_unique<frames::DesktopReceiver>(
                   *owner->backend, inFlight != 0 ? static_cast<uint32_t>(inFlight) : kDefaultInFlight));
  });
}

void pxc_desktop_receiver_destroy(pxc_desktop_receiver* receiver) { delete receiver; }

pxc_status pxc_desktop_receiver_rekey(pxc_desktop_receiver* receiver) {
  return onDesktop(receiver, [](frames::DesktopReceiver& state) { state.rekey(); });
}

pxc_status pxc_desktop_receiver_next_request(pxc_desktop_receiver* receiver, pxc_desktop_packet* request) {
  return onDesktop(receiver, [&](frames::DesktopReceiver& state) {
    resultStruct(request);
    receiver->request = state.nextRequest();
    writeResult(*request, {0, receiver->request.data(), receiver->request.size()});
  });
}

pxc_status pxc_desktop_receiver_submit(pxc_desktop_receiver* receiver, const void* message, size_t size) {
  return onDesktop(receiver, [&](frames::DesktopReceiver& state) {
    state.submit(requiredBytes(message, size, "the message"));
  });
}

pxc_status pxc_desktop_receiver_poll(pxc_desktop_receiver* receiver, int wait, pxc_desktop_state* state) {
  return onDesktop(receiver, [&](frames::DesktopReceiver& desktop) {
    if (state != nullptr) resultStruct(state);
    desktop.settle(wait != 0);
    if (state != nullptr) writeResult(*state, describe(desktop));
    if (const std::optional<Error> refusal = desktop.takeRefusal()) throw Error(*refusal);
  });
}

pxc_status pxc_desktop_receiver_get_vulkan(const pxc_desktop_receiver* receiver,
                                           pxc_vulkan_desktop* desktop) {
  return onDesktop(receiver, [&](frames::DesktopReceiver& state) {
    writeResult(resultStruct(desktop), vk::imagesOf(state.decoder()));
  });
}

pxc_status pxc_desktop_receiver_follow_vulkan(pxc_desktop_receiver* receiver, VkSemaphore semaphore,
                                              uint64_t value) {
  return onDesktop(receiver, [&](frames::DesktopReceiver& state) {
    vk::awaitBeforeNextUpdate(state.decoder(), semaphore, value);
  });
}
