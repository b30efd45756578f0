#include "apps/pixelcrypt/player/navigation.h"

#include <algorithm>

namespace pxc::app {
namespace {

constexpr size_t kMaxLabelSize = 200;
// This far into a chapter, going back means going to its own start.
constexpr int64_t kChapterGrace = 2 * kMicrosecondsPerSecond;

std::string labelOf(std::string_view text) {
  size_t size = std::min(text.size(), kMaxLabelSize);
  // The cut must not split a character of UTF-8.
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  return printable(text.substr(0, size));
}

}  // namespace

bool checkSeek(pxc_status status) {
  if (status != PXC_ERROR_UNSUPPORTED) checkPlayer(status);
  return status == PXC_OK;
}

std::string cycleTrack(const Video& video, pxc_track_kind kind) {
  const char* name = kind == PXC_TRACK_AUDIO ? "Audio" : "Subtitles";
  const std::vector<pxc_player_track> tracks = video.tracks(kind);
  const auto current = std::ranges::find_if(tracks, &pxc_player_track::is_selected);
  const auto next = std::ranges::find_if(current == tracks.end() ? tracks.begin() : current + 1, tracks.end(),
                                         &pxc_player_track::is_playable);
  if (pxc_player_select_track(video.handle(), kind, next == tracks.end() ? PXC_TRACK_NONE : next->number) !=
      PXC_OK)
    return fmt::format("{}: {}", name, pxc_player_error_message());
  if (next == tracks.end()) return fmt::format("{}: none", name);
  const std::string title = labelOf(*next->title != 0 ? next->title : next->codec);
  const std::string language = *next->language != 0 ? " (" + labelOf(next->language) + ")" : "";
  return fmt::format("{} {}/{}: {}{}", name, next->number, tracks.size(), title, language);
}

std::string skipChapter(const Video& video, bool forward) {
  const std::vector<pxc_player_chapter> chapters = video.chapters();
  if (chapters.empty()) return "No chapters";
  const int64_t position = video.state().position;
  auto target = std::ranges::upper_bound(chapters, forward ? position : position - kChapterGrace, {},
                                         &pxc_player_chapter::start);
  if (forward && target == chapters.end()) return "No later chapter";
  if (!forward && target != chapters.begin()) --target;
  if (!forward && target->start > position) return "No earlier chapter";
  if (!checkSeek(pxc_player_seek(video.handle(), target->start))) return "This source cannot seek back";
  return fmt::format("Chapter {}/{}{}{}", target - chapters.begin() + 1, chapters.size(),
                     *target->title != 0 ? ": " : "", labelOf(target->title));
}

}  // namespace pxc::app
