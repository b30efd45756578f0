// An open pxc_player, with exceptions for failures, and its messages on the terminal.
#pragma once

#include <pixelcrypt/player.h>

#include <vector>

#include "apps/common/terminal.h"
#include "apps/pixelcrypt/player/play.h"
#include "base/error.h"

namespace pxc::app {

constexpr int64_t kMicrosecondsPerSecond = 1000000;

void checkPlayer(pxc_status status);

class Video : public NonCopyable {
 public:
  // Reads the header and the key file, and checks where to start.
  explicit Video(const PlayOptions& options);

  pxc_player* handle() const { return player_.get(); }
  // Adds the command line's choices to the options.
  void start(pxc_player_options options);

  pxc_player_info info() const { return ask<pxc_player_info>(pxc_player_get_info); }
  pxc_vulkan_device device() const { return ask<pxc_vulkan_device>(pxc_player_get_vulkan); }
  pxc_player_state state() const { return ask<pxc_player_state>(pxc_player_get_state); }
  std::vector<pxc_player_track> tracks(pxc_track_kind kind) const;
  std::vector<pxc_player_chapter> chapters() const;

  pxc_player_state update() const { return ask<pxc_player_state>(pxc_player_update); }
  // The image is on the player's queue, so later work there needs only a barrier.
  pxc_vulkan_picture draw(uint32_t width, uint32_t height, const std::string& caption) const;

 private:
  template <typename T, typename Function, typename... Arguments>
  T ask(Function function, Arguments... arguments) const {
    T result{.struct_size = sizeof(T)};
    checkPlayer(function(handle(), arguments..., &result));
    return result;
  }

  const PlayOptions& options_;
  int64_t start_ = 0;
  Owned<pxc_player, pxc_player_destroy> player_;
};

}  // namespace pxc::app
