// A video's tracks and chapters, as the application sees them.
#pragma once

#include <pixelcrypt/player.h>

#include <deque>

#include "media/contents.h"

namespace pxc::player {

class Catalogue : public NonCopyable {
 public:
  explicit Catalogue(const media::Contents& contents);

  const char* title() const { return title_; }
  // The indexes are the file's. No track is marked as selected.
  const std::vector<pxc_player_track>& tracks() const { return tracks_; }
  const std::vector<pxc_player_chapter>& chapters() const { return chapters_; }
  // Returns the index of the track that a number or a PXC_TRACK_ constant means. Throws if a number is not
  // there.
  std::optional<uint32_t> find(pxc_track_kind kind, int32_t number) const;

 private:
  const char* keep(std::string text) { return strings_.emplace_back(std::move(text)).c_str(); }
  std::optional<uint32_t> defaultOf(pxc_track_kind kind) const;
  [[noreturn]] void failAbsent(pxc_track_kind kind, int32_t number) const;

  std::deque<std::string> strings_;
  const char* title_;
  std::vector<pxc_player_track> tracks_;
  std::vector<pxc_player_chapter> chapters_;
};

}  // namespace pxc::player
