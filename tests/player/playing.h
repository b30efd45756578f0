// A pxc_player as an application holds one.
#pragma once

#include <algorithm>

#include <pixelcrypt/player.h>

#include "tests/support/video/film.h"

namespace pxc::test {

// It is made once for all the cases, which must leave its files as they are.
const Sandbox& film();
// FFmpeg's decoding of one of the film's audio tracks, in stereo at 48 kHz.
std::vector<float> filmAudio(int number);
void mustPlay(pxc_status status);
bool playerErrorSays(std::string_view text);

class Playing : public NonCopyable {
 public:
  // Opens the source, and loads the sandbox's key. Messages are collected unless the source has its own
  // `user`.
  explicit Playing(pxc_player_source source);
  explicit Playing(const std::string& location = film().path("sealed"))
      : Playing(pxc_player_source{.location = location.c_str()}) {}

  pxc_player* get() const { return player_.get(); }
  pxc_status start(pxc_player_options options) const;

  template <typename T, typename Function, typename... Arguments>
  T ask(Function function, Arguments... arguments) const {
    T result = sized<T>();
    mustPlay(function(get(), arguments..., &result));
    return result;
  }
  pxc_player_state update() const { return ask<pxc_player_state>(pxc_player_update); }
  // Updates until the picture with that number is the current one. It must be a new one.
  pxc_player_state reach(int number) const;
  // Updates until the end, and returns the first failure.
  pxc_status finish() const;
  reference::Rgb draw(pxc_player_view view = {}) const;
  // Appends all of an untimed player's stereo audio, and returns the time of its start.
  std::optional<int64_t> takeAudio(std::vector<float>& samples) const;

  std::vector<std::pair<pxc_player_message_kind, std::string>> messages;

 private:
  Owned<pxc_player, pxc_player_destroy> player_;
};

}  // namespace pxc::test
