#include "media/manifest/hls.h"

#include <map>

#include "media/manifest/hls_media.h"
#include "media/text/lines.h"

namespace pxc::media {
namespace {

using hls::attributeIn;
using hls::MediaPlaylist;

// A live playlist has no times of its own, only a window that slides. This keeps all the playlists of a
// stream, and each one's reloads, on one timeline.
class PlaylistTimeline {
 public:
  // Returns the time of the playlist's first segment.
  int64_t place(const std::string& url, const std::shared_ptr<const MediaPlaylist>& playlist) {
    if (playlist->isComplete && !latest_.playlist) return 0;
    Placed& own = earlier_[url];
    std::optional<int64_t> start = own.playlist ? bySequence(own, *playlist) : std::nullopt;
    if (!start && latest_.playlist) start = byOther(latest_, *playlist, own.playlist == latest_.playlist);
    if (!playlist->entries.empty()) latest_ = own = {playlist, start.value_or(0)};
    return start.value_or(0);
  }

 private:
  struct Placed {
    std::shared_ptr<const MediaPlaylist> playlist;
    int64_t start = 0;
  };

  static int64_t timeOf(const MediaPlaylist& playlist, int64_t place) {
    return place < std::ssize(playlist.entries) ? playlist.entries[place].start : playlist.duration;
  }

  // Returns nothing unless the two lists overlap or meet.
  static std::optional<int64_t> bySequence(const Placed& known, const MediaPlaylist& playlist) {
    const int64_t slid = playlist.firstSequence - known.playlist->firstSequence;
    if (slid >= 0 && slid <= std::ssize(known.playlist->entries))
      return known.start + timeOf(*known.playlist, slid);
    if (slid < 0 && -slid <= std::ssize(playlist.entries)) return known.start - timeOf(playlist, -slid);
    return std::nullopt;
  }

  // Different playlists need not share their numbers, but nearly all do. If not, they end together.
  static int64_t byOther(const Placed& known, const MediaPlaylist& playlist, bool isSame) {
    const MediaPlaylist& other = *known.playlist;
    if (other.date && playlist.date && std::abs(*playlist.date - *other.date) < kMaxTextTime)
      return known.start + (*playlist.date - *other.date);
    const int64_t otherEnd = other.firstSequence + std::ssize(other.entries);
    const int64_t average = other.duration / std::ssize(other.entries);
    // Numbers that go back mean that the encoder has restarted.
    if (isSame)
      return known.start + other.duration +
             std::clamp<int64_t>(playlist.firstSequence - otherEnd, 0, kMaxTextTime / average) * average;
    const bool isInStep = std::abs(playlist.firstSequence + std::ssize(playlist.entries) - otherEnd) <= 3;
    const std::optional<int64_t> start = isInStep ? bySequence(known, playlist) : std::nullopt;
    return start.value_or(known.start + other.duration - playlist.duration);
  }

  std::map<std::string, Placed> earlier_;
  Placed latest_;
};

// Returns the start of the longest stretch with no discontinuity.
int64_t mainPartOf(const MediaPlaylist& playlist) {
  const std::vector<MediaPlaylist::Entry>& entries = playlist.entries;
  Extent<int64_t> longest{};
  int64_t start = 0;
  for (size_t i = 1; i <= entries.size(); ++i) {
    if (i < entries.size() && entries[i].discontinuity == entries[i - 1].discontinuity) continue;
    const int64_t end = i < entries.size() ? entries[i].start : playlist.duration;
    if (end - start > longest.to - longest.from) longest = {start, end};
    start = end;
  }
  return longest.from;
}

SegmentIndex indexOfPlaylist(const std::shared_ptr<const MediaPlaylist>& playlist, int64_t start) {
  SegmentIndex index(1000000, 0, 0);
  const std::vector<MediaPlaylist::Entry>& entries = playlist->entries;
  for (size_t i = 0; i < entries.size(); ++i) {
    index.add(start + entries[i].start,
              (i + 1 < entries.size() ? entries[i + 1].start : playlist->duration) - entries[i].start);
    index.isEncryptedWhole = index.isEncryptedWhole || entries[i].media.iv;
  }
  index.isGrowing = !playlist->isComplete;
  index.isCutOff = playlist->isComplete && !playlist->hasEndTag;
  if (const int64_t main = mainPartOf(*playlist); main > 0 && playlist->isComplete)
    index.mainPart = start + main;
  index.keepsAll = playlist->isEvent;
  index.holdBack = playlist->holdBack;
  index.make = [playlist](uint64_t place, int64_t /*time*/) {
    const MediaPlaylist::Entry& entry = playlist->entries[place];
    Segment segment{
        .media = entry.media, .timeline = std::to_string(entry.discontinuity), .isGap = entry.isGap};
    segment.media.url = resolveUrl(playlist->url, entry.media.url);
    if (entry.map) segment.initialisation.emplace(*entry.map).url = resolveUrl(playlist->url, entry.map->url);
    return segment;
  };
  return index;
}

// Returns the codec of the video in a list such as "mp4a.40.2,avc1.64001f", or "".
std::string_view videoCodecIn(std::string_view codecs) {
  while (!codecs.empty()) {
    const std::string_view codec = trimmed(takeUntil(codecs, ','));
    for (const std::string_view start : {"avc", "hvc", "hev", "dv", "av01", "vp", "vvc", "mp4v"}) {
      if (codec.starts_with(start)) return codec;
    }
  }
  return {};
}

class MultivariantReader {
 public:
  explicit MultivariantReader(const ResourceReader::Document& manifest) : manifest_(manifest) {
    std::optional<std::string_view> attributes;
    hls::forEachLine(manifest.bytes, [&](std::string_view tag, std::string_view value) {
      if (tag == "EXT-X-MEDIA") renditions_.push_back(value);
      if (tag == "EXT-X-STREAM-INF") attributes = value;
      if (tag.empty() && attributes)
        variants_.push_back({std::exchange(attributes, std::nullopt).value(), value});
      if (variants_.size() > kMaxRepresentations ||
          renditions_.size() > kMaxRepresentations * kMaxAdaptationSets)
        fail(PXC_ERROR_LIMIT, "it has more than {} variants, or too many renditions", kMaxRepresentations);
    });
  }

  Period read() {
    Period period;
    if (variants_.empty()) {
      period.add({AVMEDIA_TYPE_VIDEO})
          .add(representationAt(manifest_.url, "0", std::make_shared<ResourceReader::Document>(manifest_)));
      return period;
    }
    if (std::ranges::any_of(variants_, &Variant::hasVideo))
      std::erase_if(variants_, std::not_fn(&Variant::hasVideo));
    AdaptationSet& set = period.add({AVMEDIA_TYPE_VIDEO});
    for (const Variant& variant : variants_) {
      const auto isSame = [&](const Variant& other) { return other.uri == variant.uri; };
      if (&*std::ranges::find_if(variants_, isSame) == &variant) set.add(representationOf(variant));
    }
    const Variant& best = *std::ranges::max_element(variants_, {}, &Variant::bandwidth);
    const std::string_view audio = attributeIn(best.attributes, "AUDIO");
    if (!audio.empty() && std::ranges::none_of(renditions_, [&](std::string_view each) {
          return attributeIn(each, "GROUP-ID") == audio;
        }))
      period.leftOut.push_back(
          fmt::format("the audio group '{}', which the playlist does not define", manifestWord(audio)));
    for (const std::string_view rendition : renditions_)
      addRendition(period, rendition, best, "AUDIO", AVMEDIA_TYPE_AUDIO);
    for (const std::string_view rendition : renditions_)
      addRendition(period, rendition, best, "SUBTITLES", AVMEDIA_TYPE_SUBTITLE);
    return period;
  }

 private:
  struct Variant {
    std::string_view attributes;
    std::string_view uri;

    uint64_t bandwidth() const {
      return numberIn<uint32_t>(attributeIn(attributes, "BANDWIDTH")).value_or(0);
    }
    bool hasVideo() const {
      const std::string_view codecs = attributeIn(attributes, "CODECS");
      return codecs.empty() || !videoCodecIn(codecs).empty() ||
             !attributeIn(attributes, "RESOLUTION").empty();
    }
  };

  // `first` is the playlist, if it has been read already.
  Representation representationAt(const std::string& url, std::string id,
                                  const std::shared_ptr<ResourceReader::Document>& first = {}) const {
    return {.id = std::move(id), .readIndex = [url, timeline = timeline_, first](ResourceReader& reader) {
              const bool isAtHand = first && !first->bytes.empty();
              const auto playlist = std::make_shared<const MediaPlaylist>(
                  MediaPlaylist::parse(isAtHand ? std::exchange(*first, {}) : reader.readManifest(url)));
              return indexOfPlaylist(playlist, timeline->place(url, playlist));
            }};
  }

  Representation representationOf(const Variant& variant) const {
    Representation representation =
        representationAt(resolveUrl(manifest_.url, variant.uri), std::to_string(&variant - variants_.data()));
    std::string_view resolution = attributeIn(variant.attributes, "RESOLUTION");
    representation.size.width = numberIn<uint16_t>(takeUntil(resolution, 'x')).value_or(0);
    representation.size.height = numberIn<uint16_t>(resolution).value_or(0);
    representation.bandwidth = variant.bandwidth();
    const std::string_view codecs = attributeIn(variant.attributes, "CODECS");
    representation.codecs = manifestWord(variant.hasVideo() ? videoCodecIn(codecs) : codecs);
    // A switch must not change the range of brightness, or whether the segments have audio.
    representation.group = manifestWord(fmt::format("{} {}", attributeIn(variant.attributes, "VIDEO-RANGE"),
                                                    attributeIn(variant.attributes, "AUDIO").empty()));
    return representation;
  }

  // A rendition with no URI is in the variant's own segments, as is one that names the variant's playlist.
  void addRendition(Period& period, std::string_view attributes, const Variant& variant, const char* type,
                    AVMediaType kind) const {
    const std::string_view uri = attributeIn(attributes, "URI");
    if (attributeIn(attributes, "TYPE") != type || uri.empty() || uri == variant.uri ||
        attributeIn(attributes, "GROUP-ID") != attributeIn(variant.attributes, type))
      return;
    const std::string id = std::to_string(variants_.size() + period.sets.size() - 1);
    period
        .add({.kind = kind,
              .id = id,
              .language = manifestWord(attributeIn(attributes, "LANGUAGE")),
              .title = manifestWord(attributeIn(attributes, "NAME")),
              .isDefault = attributeIn(attributes, "DEFAULT") == "YES",
              .isForced = attributeIn(attributes, "FORCED") == "YES"})
        .add(representationAt(resolveUrl(manifest_.url, uri), id));
  }

  const ResourceReader::Document& manifest_;
  std::vector<Variant> variants_;
  std::vector<std::string_view> renditions_;
  std::shared_ptr<PlaylistTimeline> timeline_ = std::make_shared<PlaylistTimeline>();
};

}  // namespace

Presentation parseHls(const ResourceReader::Document& manifest) {
  return {"hls", {MultivariantReader(manifest).read()}};
}

}  // namespace pxc::media
