#include "media/manifest/presentation.h"

#include "media/url.h"

namespace pxc::media {

std::string Representation::family() const {
  const std::string type = codecs.substr(0, codecs.find_first_of(".,"));
  if (type == "avc1" || type == "avc3" || type == "dva1" || type == "dvav") return "h264";
  if (type == "hvc1" || type == "hev1" || type == "dvh1" || type == "dvhe") return "hevc";
  return type == "vp09" ? "vp9" : type == "Opus" ? "opus" : type;
}

void AdaptationSet::add(Representation representation) {
  if (representations.size() == kMaxRepresentations)
    fail(PXC_ERROR_LIMIT, "it has more than {} qualities of one track", kMaxRepresentations);
  representations.push_back(std::move(representation));
}

AdaptationSet& Period::add(TrackLabel label) {
  if (label.kind == AVMEDIA_TYPE_VIDEO && !sets.empty() && sets[0].label.kind == AVMEDIA_TYPE_VIDEO)
    return sets[0];
  if (sets.size() == kMaxAdaptationSets)
    fail(PXC_ERROR_LIMIT, "it has more than {} tracks", kMaxAdaptationSets);
  const auto place = label.kind == AVMEDIA_TYPE_VIDEO ? sets.begin() : sets.end();
  return *sets.insert(place, {std::move(label)});
}

// An advertisement has fewer tracks than the programme. Its audio serves for any language, and its subtitles
// only for their own.
std::array<bool, 6> matchOf(const AdaptationSet& set, const TrackLabel& label, const std::string& family) {
  const TrackLabel& own = set.label;
  const bool isSubtitle = own.kind == AVMEDIA_TYPE_SUBTITLE;
  const bool fits = own.kind == label.kind &&
                    (!isSubtitle || (own.language == label.language && own.isForced == label.isForced));
  return {fits,
          isSubtitle || std::ranges::count(set.representations, family, &Representation::family) > 0,
          own.language == label.language,
          own.role == label.role,
          own.title == label.title,
          own.id == label.id};
}

const AdaptationSet* findContinuation(const Period& period, const TrackLabel& label,
                                      const std::string& family) {
  const auto rank = [&](const AdaptationSet& set) { return matchOf(set, label, family); };
  const AdaptationSet& best = *std::ranges::max_element(period.sets, {}, rank);
  return rank(best)[0] ? &best : nullptr;
}

std::string resolveUrl(const std::string& base, std::string_view reference) {
  constexpr size_t kMaxUrlSize = 16 * kKiB;
  std::string url = base;
  try {
    if (!reference.empty() && reference.size() <= kMaxUrlSize)
      url = Url(base).resolve(std::string(reference).c_str()).text();
  } catch (const Error& error) {
    throw Error(PXC_ERROR_FORMAT, error.what());
  }
  if (std::max(url.size(), reference.size()) > kMaxUrlSize)
    fail(PXC_ERROR_LIMIT, "a URL is longer than {} KiB", kMaxUrlSize / kKiB);
  return url;
}

}  // namespace pxc::media
