#include "player/catalogue.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "player/text/subtitles.h"

namespace pxc::player {
namespace {

constexpr size_t kMaxListedTracks = 16;

pxc_track_kind trackKindOf(AVMediaType type) {
  if (type == AVMEDIA_TYPE_VIDEO) return PXC_TRACK_VIDEO;
  if (type == AVMEDIA_TYPE_AUDIO) return PXC_TRACK_AUDIO;
  return type == AVMEDIA_TYPE_SUBTITLE ? PXC_TRACK_SUBTITLE : PXC_TRACK_DATA;
}

bool isPlayableSideTrack(const media::TrackInfo& track) {
  const AVCodecID codec = track.parameters->codec_id;
  return (track.type() == AVMEDIA_TYPE_AUDIO || isTextSubtitle(codec)) &&
         avcodec_find_decoder(codec) != nullptr;
}

}  // namespace

Catalogue::Catalogue(const media::Contents& contents) : title_(keep(contents.tags.find("title"))) {
  std::array<int32_t, PXC_TRACK_DATA + 1> counts{};
  for (const media::TrackInfo& track : contents.tracks) {
    const pxc_track_kind kind = trackKindOf(track.type());
    const std::string language = track.tags.find("language");
    tracks_.push_back({.kind = kind,
                       .number = ++counts.at(kind),
                       .codec = avcodec_get_name(track.parameters->codec_id),
                       .language = keep(language == "und" ? "" : language),
                       .title = keep(track.tags.find("title")),
                       .is_default = (track.disposition & AV_DISPOSITION_DEFAULT) != 0 ? 1 : 0,
                       .is_forced = (track.disposition & AV_DISPOSITION_FORCED) != 0 ? 1 : 0,
                       .is_playable = tracks_.empty() || isPlayableSideTrack(track) ? 1 : 0});
  }
  for (const media::Chapter& chapter : contents.chapters) {
    chapters_.push_back({.start = media::toMicroseconds(chapter.start, chapter.timeBase),
                         .end = media::toMicroseconds(chapter.end, chapter.timeBase),
                         .title = keep(chapter.tags.find("title"))});
  }
  std::ranges::stable_sort(chapters_, {}, &pxc_player_chapter::start);
}

std::optional<uint32_t> Catalogue::defaultOf(pxc_track_kind kind) const {
  const auto rank = [kind](const pxc_player_track& track) {
    if (track.kind != kind) return 0;
    // Audio that cannot be decoded is the last resort, so that the user is told why there is none.
    if (kind == PXC_TRACK_AUDIO) return 1 + track.is_default + 2 * track.is_playable;
    return track.is_playable * (2 * track.is_default + track.is_forced);
  };
  const auto best = std::ranges::max_element(tracks_, {}, rank);
  return rank(*best) > 0 ? std::optional<uint32_t>(best - tracks_.begin()) : std::nullopt;
}

void Catalogue::failAbsent(pxc_track_kind kind, int32_t number) const {
  std::vector<std::string> present;
  for (const pxc_player_track& track : tracks_) {
    if (track.kind != kind) continue;
    const std::string_view language = track.language;
    present.push_back(
        fmt::format("{} ({}{}{:.16})", track.number, track.codec, language.empty() ? "" : ", ", language));
  }
  if (present.size() > kMaxListedTracks) present = {fmt::format("1 to {}", present.size())};
  if (present.empty()) present = {"none"};
  fail(PXC_ERROR_ARGUMENT, "there is no {} track {}; the video has {}",
       kind == PXC_TRACK_AUDIO ? "audio" : "subtitle", number, fmt::join(present, ", "));
}

std::optional<uint32_t> Catalogue::find(pxc_track_kind kind, int32_t number) const {
  if (number == PXC_TRACK_NONE) return std::nullopt;
  if (number == PXC_TRACK_DEFAULT) return defaultOf(kind);
  const auto found = std::ranges::find_if(
      tracks_, [&](const pxc_player_track& track) { return track.kind == kind && track.number == number; });
  if (found == tracks_.end()) failAbsent(kind, number);
  return found - tracks_.begin();
}

}  // namespace pxc::player
