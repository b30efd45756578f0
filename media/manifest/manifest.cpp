#include "media/manifest/manifest.h"

#include "media/cenc/sample_stream.h"
#include "media/input_kind.h"
#include "media/manifest/dash.h"
#include "media/manifest/hls.h"
#include "media/text/lines.h"

namespace pxc::media {
namespace {

constexpr size_t kMaxIndexesWeight = 4 * kMaxSegments;
constexpr uint64_t kMaxInitialisationSize = 4 * kMiB;
constexpr size_t kMaxKeptInitialisations = 32;
// RFC 8216 asks for this many segments between a player and the live edge, and it suits DASH too.
constexpr int64_t kLiveDelaySegments = 3;
constexpr int64_t kMinRestartStep = 1000000;

Presentation parseManifest(const ResourceReader::Document& document) {
  const InputKind kind = inputKindOf(document.bytes);
  if (kind == InputKind::Playlist) return parseHls(document);
  if (kind == InputKind::Xml && describeInput(document.bytes) != "a web page") return parseDash(document);
  fail(PXC_ERROR_FORMAT, "it is {}, and not a DASH or HLS manifest",
       kind == InputKind::Mp4 ? "an MP4" : describeInput(document.bytes).value_or("binary data"));
}

const Representation& largestIn(const Period& period) {
  return *std::ranges::max_element(period.sets[0].representations, {}, [](const Representation& each) {
    return std::pair(each.size.width * each.size.height, each.bandwidth);
  });
}

}  // namespace

void failManifest(const std::string& name, const Error& error) {
  fail(error.status(), "cannot read {}: {}", name, error.what());
}

Manifest::Manifest(const Location& location) try : fetcher_(location), outline_{location.name} {
  presentation_ = parseManifest(fetcher_.readManifest(fetcher_.manifestUrl()));
  outline_.format = presentation_.format;
  outline_.video = availabilityOf(largestIn);
  if (outline_.video.end <= outline_.video.start)
    fail(PXC_ERROR_FORMAT, "it has no segments{}", outline_.video.isLive ? " yet" : "");
  outline_.size = largestIn(mainPeriod()).size;
  outline_.hasVideo = mainPeriod().sets[0].label.kind == AVMEDIA_TYPE_VIDEO;
} catch (const Error& error) {
  failManifest(location.name, error);
}

const Period& Manifest::mainPeriod() {
  const Availability& video = outline_.video;
  return *std::ranges::max_element(presentation_.periods, {}, [&](const Period& period) {
    if (video.isLive) return period.start < video.end ? period.start : -1;
    return std::min(period.end, video.end) - period.start;
  });
}

const SegmentIndex& Manifest::indexOf(const Representation& representation) {
  auto found = indexes_.find(&representation);
  if (found != indexes_.end()) return found->second;
  fetcher_.retry(
      [&] { found = indexes_.emplace(&representation, representation.readIndex(fetcher_)).first; });
  found->second.delay(restartDelay_);
  indexesWeight_ += found->second.weight;
  if (indexesWeight_ > kMaxIndexesWeight)
    fail(PXC_ERROR_LIMIT, "its tracks list more than {} segments in all", kMaxIndexesWeight);
  return found->second;
}

Availability Manifest::availabilityOf(const std::function<const Representation&(const Period&)>& choose) {
  Availability result{.isLive = presentation_.mayGainPeriods};
  const std::vector<Period>& periods = presentation_.periods;
  for (auto period = periods.rbegin(); period != periods.rend(); ++period) {
    const SegmentIndex& index = indexOf(choose(*period));
    result.isLive = result.isLive || index.isGrowing;
    if (index.count() == 0) continue;
    result.end = period == periods.rbegin() ? index.extent().to : std::min(index.extent().to, period->end);
    result.maxSegmentDuration = index.maxDuration();
    result.liveDelay = std::max(index.holdBack, kLiveDelaySegments * index.maxDuration());
    result.keepsAll = index.keepsAll;
    break;
  }
  for (const Period& period : periods) {
    const SegmentIndex& index = indexOf(choose(period));
    if (index.count() == 0) continue;
    result.start = std::max(index.extent().from, period.start);
    break;
  }
  return result;
}

std::shared_ptr<const Bytes> Manifest::initialisation(const Resource& resource) {
  const auto kept =
      std::ranges::find(initialisations_, resource, [](const auto& each) { return each.first; });
  if (kept != initialisations_.end()) return kept->second;
  std::shared_ptr<const Bytes> bytes;
  fetcher_.retry(
      [&] { bytes = std::make_shared<const Bytes>(fetcher_.read(resource, kMaxInitialisationSize)); });
  if (initialisations_.size() == kMaxKeptInitialisations) initialisations_.erase(initialisations_.begin());
  initialisations_.emplace_back(resource, bytes);
  return bytes;
}

TrackEncryption Manifest::encryptionOf(const Representation& representation) {
  if (representation.keyId) return {representation.scheme.value_or(Scheme::Cenc), *representation.keyId};
  const SegmentIndex& index = indexOf(representation);
  if (index.count() == 0) return {};
  // A clear lead may have an initialisation segment of its own, so the last segment's is asked.
  const std::optional<Segment> last = index.containing(index.extent().to - 1);
  if (!last || !last->initialisation) return {};
  const std::shared_ptr<const Bytes> bytes = initialisation(*last->initialisation);
  TrackEncryption encryption;
  // Whatever is wrong with it is reported when it is played.
  bestEffort([&] {
    encryption = openSampleStream(std::make_unique<Source>(*bytes), {.isExcerpt = true})
                     ->header()
                     .tracks[0]
                     .encryption;
  });
  return encryption;
}

void Manifest::refresh() {
  indexes_.clear();
  indexesWeight_ = 0;
  const std::string url = presentation_.updateUrl;
  if (url.empty()) return;
  const std::optional<int64_t> earlier = presentation_.availabilityStartTime;
  fetcher_.retry([&] { presentation_ = parseDash(fetcher_.readManifest(url)); });
  // An encoder that restarts counts from a new zero, and writes new headers under the old names.
  const int64_t step =
      earlier ? av_sat_sub64(presentation_.availabilityStartTime.value_or(*earlier), *earlier) : 0;
  if (step > kMinRestartStep && step < kMaxTextTime - restartDelay_) {
    restartDelay_ += step;
    initialisations_.clear();
  }
  for (Period& period : presentation_.periods) {
    period.start += restartDelay_;
    period.end = av_sat_add64(period.end, restartDelay_);
  }
}

}  // namespace pxc::media
