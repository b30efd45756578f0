#include "media/manifest/planner.h"

#include <tuple>

namespace pxc::media {
namespace {

// A representation is taken up when it needs this share of the budget, and kept while it fits at all.
constexpr double kShareToRise = 0.8;
// A hole of more microseconds than this at the start of a live window means that segments have expired.
constexpr int64_t kMinExpiry = 250000;

std::optional<Segment> segmentAt(const SegmentIndex& index, const TrackPosition& position) {
  return position.isInside ? index.containing(position.time) : index.following(position.time);
}

std::string describeQuality(const Representation& representation) {
  const auto [width, height] = representation.size;
  return width > 0 ? fmt::format("{}x{}", width, height)
                   : fmt::format("{} kbit/s", representation.bandwidth / 1000);
}

}  // namespace

// Dolby Vision's own sample entries have no base layer that another player can show.
Planner::Ladder Planner::ranked(const AdaptationSet& set, const std::string& family) const {
  Ladder all;
  for (const Representation& each : set.representations) all.push_back(&each);
  std::ranges::stable_sort(all, std::greater(), [&](const Representation* each) {
    const bool suitsGpu = findNalCodec(each->family()) != nullptr && !each->codecs.starts_with("dv");
    return std::tuple(each->family() == family, isForPlayer_ && suitsGpu,
                      each->size.width * each->size.height, each->bandwidth);
  });
  return all;
}

// With key rotation, the default id is zeros and names no key.
std::optional<KeyId> Planner::missingKeyOf(const Representation& representation) {
  if (!representation.keyId && missingKeys_.contains(representation.id))
    return missingKeys_[representation.id];
  const KeyId id = manifest_.encryptionOf(representation).defaultKeyId;
  const std::optional<KeyId> missing = id == KeyId{} || keys_.has(id) ? std::nullopt : std::optional(id);
  if (!representation.keyId) missingKeys_[representation.id] = missing;
  return missing;
}

// If every key seems to be missing, the samples will say which is really needed.
const Representation& Planner::bestOf(const AdaptationSet& set, const std::string& family) {
  const Ladder all = ranked(set, family);
  if (all.size() == 1) return *all[0];
  const auto best =
      std::ranges::find_if(all, [this](const Representation* each) { return !missingKeyOf(*each); });
  return best != all.end() ? **best : *all[0];
}

// Audio stays in one representation, since a change of its configuration would be heard.
Planner::Ladder Planner::ladderOf(const AdaptationSet& set, const std::string& family) {
  const Representation& best = bestOf(set, family);
  Ladder ladder = {&best};
  for (const Representation& each : set.representations) {
    if (set.label.kind == AVMEDIA_TYPE_VIDEO && each.group == best.group && each.family() == best.family() &&
        each.bandwidth < best.bandwidth)
      ladder.push_back(&each);
  }
  std::ranges::stable_sort(ladder, std::greater(), &Representation::bandwidth);
  return ladder;
}

// A player plays an advertisement's audio in any language. A recording gives it to the one track that it
// suits best, and leaves a gap in the others.
const AdaptationSet* Planner::setOf(const PlannedTrack& track, const Period& period) const {
  const AdaptationSet* set = findContinuation(period, track.label, track.family);
  if (set == nullptr || isForPlayer_) return set;
  const auto claimOf = [&](const PlannedTrack& each) {
    return std::pair(matchOf(*set, each.label, each.family), tracks_.size() - each.place);
  };
  const bool isOutranked = std::ranges::any_of(tracks_, [&](const PlannedTrack& other) {
    return claimOf(other) > claimOf(track) && findContinuation(period, other.label, other.family) == set;
  });
  return isOutranked ? nullptr : set;
}

bool Planner::isTaken(const AdaptationSet& set, const Period& period) const {
  return std::ranges::any_of(tracks_, [&](const PlannedTrack& track) {
    return matchOf(set, track.label, track.family)[0] &&
           findContinuation(period, track.label, track.family) == &set;
  });
}

const std::vector<PlannedTrack>& Planner::chooseTracks() {
  const auto add = [this](const AdaptationSet& set) {
    tracks_.push_back({set.label, bestOf(set, "-").family(), tracks_.size()});
  };
  const Period& main = manifest_.mainPeriod();
  std::ranges::for_each(main.sets, add);
  if (manifest_.outline().video.isLive) return tracks_;
  for (const Period& period : manifest_.presentation().periods) {
    if (&period == &main) continue;
    for (const AdaptationSet& set : period.sets) {
      if (tracks_.size() < kMaxAdaptationSets && set.label.kind != AVMEDIA_TYPE_VIDEO &&
          !isTaken(set, period))
        add(set);
    }
  }
  return tracks_;
}

std::vector<std::string> Planner::unreadAt(int64_t time) const {
  const std::vector<Period>& periods = manifest_.presentation().periods;
  const auto period = std::ranges::find_if(periods, [time](const Period& each) { return each.end > time; });
  std::vector<std::string> words;
  if (period == periods.end()) return words;
  for (const AdaptationSet& set : period->sets) {
    if (!isTaken(set, *period))
      words.push_back(fmt::format("the adaptation set {} ({}), which begins part way", set.label.id,
                                  av_get_media_type_string(set.label.kind)));
  }
  return words;
}

std::optional<int64_t> Planner::mainPart() {
  return manifest_.indexOf(bestOf(manifest_.mainPeriod().sets[0], tracks_[0].family)).mainPart;
}

std::vector<std::string> Planner::passedOver() {
  const AdaptationSet& set = manifest_.mainPeriod().sets[0];
  const Representation& best = bestOf(set, "-");
  std::vector<std::string> words;
  std::set<std::string> groups = {best.group + best.family()};
  bool isBetter = true;
  for (const Representation* each : ranked(set, "-")) {
    isBetter = isBetter && each != &best;
    if (const std::optional<KeyId> id = isBetter ? missingKeyOf(*each) : std::nullopt) {
      words.push_back(fmt::format("the video in {}, since the key file lacks the key with id {}",
                                  describeQuality(*each), toHex(*id)));
    } else if (!isForPlayer_ && groups.insert(each->group + each->family()).second) {
      words.push_back(fmt::format("an alternative video ({}, {})", each->codecs, describeQuality(*each)));
    }
  }
  for (const AdaptationSet& audio : manifest_.mainPeriod().sets) {
    if (isForPlayer_ || audio.label.kind != AVMEDIA_TYPE_AUDIO) continue;
    const Representation* taken = &bestOf(audio, "-");
    for (const Representation& each : audio.representations) {
      if (&each != taken)
        words.push_back(fmt::format("an alternative audio ({}, {})", each.codecs, describeQuality(each)));
    }
  }
  return words;
}

// A playlist that cannot be read is reported when its track is.
bool Planner::isEncryptedWhole() {
  return manifest_.presentation().format == std::string_view("hls") &&
         std::ranges::any_of(manifest_.mainPeriod().sets, [this](const AdaptationSet& set) {
           bool isWhole = false;
           bestEffort([&] { isWhole = manifest_.indexOf(bestOf(set, "-")).isEncryptedWhole; });
           return isWhole;
         });
}

Availability Planner::availabilityOf(const PlannedTrack& track, const TrackPosition& position) {
  return manifest_.availabilityOf([&](const Period& period) -> const Representation& {
    const std::vector<Representation>& all = period.sets[0].representations;
    const auto current = std::ranges::find(all, position.representation, &Representation::id);
    return current != all.end() ? *current : bestOf(period.sets[0], track.family);
  });
}

// A representation whose playlist or initialisation segment cannot be had is no reason to stop.
bool Planner::canSwitchTo(const Representation& representation, const TrackPosition& position) {
  try {
    if (missingKeyOf(representation)) return false;
    const SegmentIndex& index = manifest_.indexOf(representation);
    const std::optional<Segment> segment = segmentAt(index, position);
    if (!segment) return false;
    return position.isInside ||
           std::abs(segment->start - position.time) <= (segment->end - segment->start) / 4;
  } catch (const Interrupted&) {
    throw;
  } catch (const Stalled&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

const Representation& Planner::choose(const Ladder& ladder, const TrackPosition& position,
                                      std::optional<double> budget, const std::set<std::string>& avoided) {
  if (!budget) return *ladder[0];
  const auto isCurrent = [&](const Representation* each) { return each->id == position.representation; };
  const auto current = std::ranges::find_if(ladder, isCurrent);
  const auto fitting = std::ranges::find_if(ladder, [&](const Representation* each) {
    const bool isRise = current == ladder.end() || each->bandwidth > (*current)->bandwidth;
    return static_cast<double>(each->bandwidth) <= *budget * (isRise ? kShareToRise : 1);
  });
  // Those that fit come first, from the best down, and then the others from the lowest up.
  Ladder order(fitting, ladder.end());
  order.insert(order.end(), std::make_reverse_iterator(fitting), ladder.rend());
  for (const Representation* each : order) {
    if (!avoided.contains(each->id) && (isCurrent(each) || canSwitchTo(*each, position))) return *each;
  }
  return current != ladder.end() ? **current : *ladder[0];
}

PlannedStep Planner::stepOverAbsence(const Period& period, int64_t time) {
  if (&period != &manifest_.presentation().periods.back())
    return {PlannedStep::Kind::Gap, {.end = period.end}};
  const Availability video = availabilityOf({}, {});
  if (!video.isLive) return {PlannedStep::Kind::End};
  return video.end > time ? PlannedStep{PlannedStep::Kind::Gap, {.end = video.end}}
                          : PlannedStep{PlannedStep::Kind::Wait};
}

PlannedStep Planner::next(const PlannedTrack& track, const TrackPosition& position,
                          std::optional<double> budget, const std::set<std::string>& avoided) {
  const Presentation& presentation = manifest_.presentation();
  for (const Period& period : presentation.periods) {
    const bool isLast = &period == &presentation.periods.back();
    if (!isLast && period.end <= position.time) continue;
    const AdaptationSet* set = setOf(track, period);
    if (set == nullptr) return stepOverAbsence(period, position.time);
    TrackPosition within = position;
    if (position.time <= period.start) within = {period.start, true, position.representation};
    const Ladder ladder = ladderOf(*set, track.family);
    const Representation& representation = choose(ladder, within, budget, avoided);
    const SegmentIndex& index = manifest_.indexOf(representation);
    if (std::optional<Segment> segment = segmentAt(index, within)) {
      const bool isFirst = segment->start == index.extent().from;
      return {.kind = PlannedStep::Kind::Fetch,
              .segment = *segment,
              .representation = representation.id,
              .bandwidth = representation.bandwidth,
              .lowestBandwidth = ladder.back()->bandwidth,
              .period = {segment->offset ? period.start : INT64_MIN, isLast ? INT64_MAX : period.end},
              .isNewest = index.isGrowing && segment->end + index.maxDuration() >= index.extent().to,
              .followsExpiry = manifest_.outline().video.isLive && isFirst && !position.isInside &&
                               segment->start > position.time + kMinExpiry};
    }
    if (index.isGrowing) return {PlannedStep::Kind::Wait};
    if (index.isCutOff) return {.isCutOff = true};
  }
  return {presentation.mayGainPeriods ? PlannedStep::Kind::Wait : PlannedStep::Kind::End};
}

}  // namespace pxc::media
