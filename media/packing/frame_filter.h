// Makes decoded frames progressive, 4:2:0 and of even size, as a rendition's encoder needs them.
#pragma once

#include "codec/colour_tags.h"
#include "media/ffmpeg.h"

extern "C" {
#include <libavfilter/avfilter.h>
}

namespace pxc::media {

// Returns the tags of the filter's output for such frames.
ColourTags filteredColourOf(const AVFrame& frame);

class FrameFilter {
 public:
  // Takes frames like `first`. If that is interlaced, each field of an interlaced frame becomes a frame.
  FrameFilter(const AVFrame& first, AVRational timeBase, AVPixelFormat output);

  bool suits(const AVFrame& frame) const;
  // Takes null at the end.
  void add(AVFrame* frame);
  // Returns null until there is a frame. Its time is in `timeBase`.
  Frame take(AVRational timeBase);

 private:
  AVFilterContext* append(AVFilterContext* last, const char* name, const std::string& arguments);

  std::array<int, 5> input_;
  bool deinterlaces_;
  AvOwned<AVFilterGraph, avfilter_graph_free> graph_;
  AVFilterContext* source_;
  AVFilterContext* sink_;
};

}  // namespace pxc::media
