// A line of the application's own, such as the time, in the top right corner.
#pragma once

#include "player/text/text_renderer.h"

namespace pxc::player {

class Caption {
 public:
  // These are as TextRenderer's. The text is plain, and may be empty.
  bool render(std::string_view text, Size frame);
  const ASS_Image* images() const { return renderer_ ? renderer_->images() : nullptr; }

 private:
  std::string text_;
  std::optional<TextRenderer> renderer_;
};

}  // namespace pxc::player
