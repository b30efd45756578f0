#include "player/text/text_renderer.h"

#include <algorithm>

namespace pxc::player {
namespace {

constexpr int kMaxCachedGlyphs = 2000;
constexpr int kMaxCachedMegabytes = 16;

int64_t millisecondsOf(int64_t microseconds) { return microseconds / 1000; }

// Fonts have gone by many media types, so this goes by the signatures of TrueType and OpenType.
bool isFont(ByteView bytes) {
  const std::string_view start(reinterpret_cast<const char*>(bytes.data()),
                               std::min<size_t>(bytes.size(), 4));
  return start == std::string_view("\0\1\0\0", 4) || start == "OTTO" || start == "true" || start == "ttcf";
}

}  // namespace

TextRenderer::TextRenderer(std::string header, std::span<const media::Attachment> attachments)
    : library_(allocated(ass_library_init())) {
  // By default libass prints the file's own words on standard error.
  ass_set_message_cb(
      library_.get(), [](int, const char*, va_list, void*) {}, nullptr);
  ass_set_extract_fonts(library_.get(), 1);
  for (const media::Attachment& attachment : attachments) {
    if (!isFont(attachment.bytes)) continue;
    ass_add_font(library_.get(), "attachment", reinterpret_cast<const char*>(attachment.bytes.data()),
                 static_cast<int>(attachment.bytes.size()));
  }
  track_.reset(allocated(ass_new_track(library_.get())));
  ass_process_codec_private(track_.get(), header.data(), static_cast<int>(header.size()));
  // Its record of the events that it has seen would grow, and would reject those that return after a seek.
  ass_set_check_readorder(track_.get(), 0);
  renderer_.reset(allocated(ass_renderer_init(library_.get())));
  ass_set_cache_limits(renderer_.get(), kMaxCachedGlyphs, kMaxCachedMegabytes);
  ass_set_fonts(renderer_.get(), nullptr, "sans-serif", ASS_FONTPROVIDER_AUTODETECT, nullptr, 1);
}

void TextRenderer::add(std::string event, int64_t start, int64_t end) {
  ass_process_chunk(track_.get(), event.data(), static_cast<int>(event.size()), millisecondsOf(start),
                    millisecondsOf(end) - millisecondsOf(start));
}

void TextRenderer::removeEndedBy(int64_t time) {
  const std::span events(track_->events, track_->n_events);
  int kept = 0;
  for (int index = 0; index < track_->n_events; ++index) {
    if (events[index].Start + events[index].Duration <= millisecondsOf(time)) {
      ass_free_event(track_.get(), index);
    } else {
      events[kept++] = events[index];
    }
  }
  track_->n_events = kept;
}

bool TextRenderer::render(Size picture, Size frame, int64_t time) {
  ass_set_storage_size(renderer_.get(), static_cast<int>(picture.width), static_cast<int>(picture.height));
  ass_set_frame_size(renderer_.get(), static_cast<int>(frame.width), static_cast<int>(frame.height));
  int change = 0;
  const bool hadImages = images_ != nullptr;
  images_ = ass_render_frame(renderer_.get(), track_.get(), millisecondsOf(time), &change);
  return images_ != nullptr ? change != 0 || !hadImages : hadImages;
}

}  // namespace pxc::player
