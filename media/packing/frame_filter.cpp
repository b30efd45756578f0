#include "media/packing/frame_filter.h"

#include "media/ffmpeg_releases.h"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/pixdesc.h>
}

namespace pxc::media {
namespace {

constexpr const char* kFiltering = "convert the pictures for their rendition";

std::array<int, 5> shapeOf(const AVFrame& frame) {
  return {frame.width, frame.height, frame.format, frame.colorspace, frame.color_range};
}

const char* matrixNameOf(uint32_t matrix) {
  const Colour colour = colourOf(matrix, false);
  return colour == Colour::Bt709 ? "bt709" : colour == Colour::Bt2020 ? "bt2020" : "bt601";
}

}  // namespace

ColourTags filteredColourOf(const AVFrame& frame) {
  return {static_cast<uint8_t>(frame.color_primaries), static_cast<uint8_t>(frame.color_trc),
          static_cast<uint8_t>(matrixToShow(frame.colorspace, sizeOf(frame.width, frame.height))),
          ColourTags::Range::Limited};
}

FrameFilter::FrameFilter(const AVFrame& first, AVRational timeBase, AVPixelFormat output)
    : input_(shapeOf(first)),
      deinterlaces_(isInterlaced(first)),
      graph_(allocated(avfilter_graph_alloc())),
      source_(append(nullptr, "buffer",
                     fmt::format("video_size={}x{}:pix_fmt={}:time_base={}/{}", first.width, first.height,
                                 first.format, timeBase.num, timeBase.den))),
      sink_(source_) {
  if (deinterlaces_) sink_ = append(sink_, "bwdif", "mode=send_field:deint=interlaced");
  // The matrix is named on both sides, so that YCbCr keeps its own.
  sink_ = append(sink_, "scale",
                 fmt::format("flags=bicubic+accurate_rnd+full_chroma_int+full_chroma_inp:in_color_matrix={0}:"
                             "out_color_matrix={0}:out_range=tv",
                             matrixNameOf(filteredColourOf(first).matrix)));
  if (first.width % 2 != 0 || first.height % 2 != 0) {
    // Repeating the last column or row keeps text sharp, where scaling by one pixel would not.
    sink_ = append(sink_, "format", "yuv444p16");
    sink_ = append(sink_, "pad", fmt::format("{}:{}", roundUp(first.width, 2), roundUp(first.height, 2)));
    sink_ =
        append(sink_, "fillborders", fmt::format("right={}:bottom={}", first.width % 2, first.height % 2));
  }
  sink_ = append(append(sink_, "format", av_get_pix_fmt_name(output)), "buffersink", "");
  check(avfilter_graph_config(graph_.get(), nullptr), kFiltering);
}

AVFilterContext* FrameFilter::append(AVFilterContext* last, const char* name, const std::string& arguments) {
  const AVFilter* kind = avfilter_get_by_name(name);
  if (kind == nullptr) fail(PXC_ERROR_UNSUPPORTED, "this FFmpeg lacks the {} filter", name);
  AVFilterContext* filter = nullptr;
  check(avfilter_graph_create_filter(&filter, kind, nullptr, arguments.c_str(), nullptr, graph_.get()),
        kFiltering);
  if (last != nullptr) check(avfilter_link(last, 0, filter, 0), kFiltering);
  return filter;
}

bool FrameFilter::suits(const AVFrame& frame) const {
  return shapeOf(frame) == input_ && (deinterlaces_ || !isInterlaced(frame));
}

void FrameFilter::add(AVFrame* frame) {
  check(av_buffersrc_add_frame_flags(source_, frame, AV_BUFFERSRC_FLAG_KEEP_REF), kFiltering);
}

Frame FrameFilter::take(AVRational timeBase) {
  Frame frame = makeFrame();
  const int result = av_buffersink_get_frame(sink_, frame.get());
  if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return nullptr;
  check(result, kFiltering);
  frame->pts = av_rescale_q(frame->pts, av_buffersink_get_time_base(sink_), timeBase);
  return frame;
}

}  // namespace pxc::media
