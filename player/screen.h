// The current picture and the text over it, and their drawing.
#pragma once

#include <pixelcrypt/player.h>

#include "player/gl/shared_texture.h"
#include "player/text/caption.h"
#include "player/text/subtitles.h"
#include "player/video/picture_feed.h"
#include "vk/display/compositor.h"

namespace pxc::player {

class Screen : public NonCopyable {
 public:
  // `declaredSize` stands in for the picture's until there is one.
  Screen(const vk::Device& device, bool isForOpenGl, Size declaredSize);

  // The frame's image must stay valid until it is drawn or kept, or another is shown.
  void show(const Frame& frame);
  void keepPicture();
  bool isPictureKept() const { return isKept_; }
  void forgetPicture();
  const std::optional<Frame>& frame() const { return frame_; }
  uint64_t shownCount() const { return shownCount_; }

  void setSubtitles(std::unique_ptr<Subtitles> subtitles);
  Subtitles* subtitles() const { return subtitles_.get(); }
  void moveSubtitlesTo(int64_t time);

  bool needsDrawing() const { return needsDrawing_; }
  pxc_player_image drawImage(const pxc_player_view& view);
  pxc_player_texture drawTexture(const pxc_player_view& view);

 private:
  vk::Compositor& compositor();
  // Brings the compositor up to date, and returns the size to draw.
  Size prepare(const pxc_player_view& view);

  const vk::Device& device_;
  bool isForOpenGl_;
  Size pictureSize_;
  std::optional<Frame> frame_;
  bool isKept_ = true;
  uint64_t shownCount_ = 0;
  bool needsDrawing_ = true;
  std::unique_ptr<Subtitles> subtitles_;
  Caption caption_;
  std::optional<std::pair<Point, Size>> overlayArea_;  // empty if the compositor's overlay is stale
  vk::Handle<VkSemaphore> drawn_;
  uint64_t drawCount_ = 0;
  std::optional<vk::Compositor> compositor_;  // a player that only verifies never makes it
  std::optional<SharedTexture> texture_;
};

}  // namespace pxc::player
