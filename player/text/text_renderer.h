// Draws the events of one ASS script, through libass.
#pragma once

#include <ass/ass.h>

#include "codec/picture.h"
#include "media/contents.h"

namespace pxc::player {

// Times are in microseconds.
class TextRenderer {
 public:
  // The fonts among the attachments are preferred to the system's.
  TextRenderer(std::string header, std::span<const media::Attachment> attachments);

  // Takes an event as Matroska stores it.
  void add(std::string event, int64_t start, int64_t end);
  void removeEndedBy(int64_t time);

  // Draws for a picture of that size, scaled to `frame`. Returns whether the images have changed.
  bool render(Size picture, Size frame, int64_t time);
  // The list is null if there is nothing to draw.
  const ASS_Image* images() const { return images_; }

 private:
  Owned<ASS_Library, ass_library_done> library_;
  Owned<ASS_Track, ass_free_track> track_;
  Owned<ASS_Renderer, ass_renderer_done> renderer_;
  const ASS_Image* images_ = nullptr;
};

}  // namespace pxc::player
