#include "apps/pixelcrypt-remote/viewer/shortcuts_inhibitor.h"

#include <keyboard-shortcuts-inhibit.h>

#include <string_view>

namespace pxc::remote {
namespace {

struct Inhibitor : NonCopyable {
  void bind(uint32_t name, std::string_view interface) {
    const wl_interface& managers = zwp_keyboard_shortcuts_inhibit_manager_v1_interface;
    // GLFW takes the first seat too.
    if (!seat && interface == wl_seat_interface.name)
      seat.reset(static_cast<wl_seat*>(wl_registry_bind(registry.get(), name, &wl_seat_interface, 1)));
    if (interface == managers.name)
      manager.reset(static_cast<zwp_keyboard_shortcuts_inhibit_manager_v1*>(
          wl_registry_bind(registry.get(), name, &managers, 1)));
  }

  Owned<wl_event_queue, wl_event_queue_destroy> queue;
  Owned<wl_registry, wl_registry_destroy> registry;
  Owned<wl_seat, wl_seat_destroy> seat;
  Owned<zwp_keyboard_shortcuts_inhibit_manager_v1, zwp_keyboard_shortcuts_inhibit_manager_v1_destroy> manager;
  Owned<zwp_keyboard_shortcuts_inhibitor_v1, zwp_keyboard_shortcuts_inhibitor_v1_destroy> request;
};

constexpr wl_registry_listener kRegistryListener = {
    [](void* self, wl_registry*, uint32_t name, const char* interface, uint32_t) {
      static_cast<Inhibitor*>(self)->bind(name, interface);
    },
    [](void*, wl_registry*, uint32_t) {}};

}  // namespace

std::unique_ptr<NonCopyable> inhibitShortcuts(wl_display* display, wl_surface* surface) {
  auto inhibitor = std::make_unique<Inhibitor>();
  // This runs within one of GLFW's callbacks, so the round trip must dispatch none of GLFW's events.
  inhibitor->queue.reset(allocated(wl_display_create_queue(display)));
  const Owned<void, wl_proxy_wrapper_destroy> onQueue(allocated(wl_proxy_create_wrapper(display)));
  wl_proxy_set_queue(static_cast<wl_proxy*>(onQueue.get()), inhibitor->queue.get());
  inhibitor->registry.reset(allocated(wl_display_get_registry(static_cast<wl_display*>(onQueue.get()))));
  wl_registry_add_listener(inhibitor->registry.get(), &kRegistryListener, inhibitor.get());
  wl_display_roundtrip_queue(display, inhibitor->queue.get());
  if (!inhibitor->seat || !inhibitor->manager) return nullptr;
  inhibitor->request.reset(zwp_keyboard_shortcuts_inhibit_manager_v1_inhibit_shortcuts(
      inhibitor->manager.get(), surface, inhibitor->seat.get()));
  return inhibitor;
}

}  // namespace pxc::remote
