// Decides which segment of which representation a track takes next.
#pragma once

#include <set>

#include "media/cenc/key_index.h"
#include "media/manifest/manifest.h"

namespace pxc::media {

// One of the title's tracks, which continues through the periods.
struct PlannedTrack {
  TrackLabel label;
  std::string family;
  size_t place = 0;  // among the tracks
};

// Times are in microseconds.
struct TrackPosition {
  int64_t time;
  bool isInside = true;          // the time may lie inside the wanted segment; otherwise it is near its start
  std::string representation{};  // the id of the latest one
};

struct PlannedStep {
  enum class Kind { Fetch, Gap, Wait, End };

  Kind kind = Kind::End;
  Segment segment{};  // for a gap, only `end` is set
  std::string representation{};
  uint64_t bandwidth = 0;
  uint64_t lowestBandwidth = 0;  // of those that the track could switch to
  Extent<int64_t> period{};      // what lies outside it is not shown
  bool isNewest = false;         // a live stream may not have published it yet
  bool followsExpiry = false;    // the segments before it are gone
  bool isCutOff = false;         // at the end: the playlist lacks its last line
};

class Planner {
 public:
  // A player prefers what its GPU can decode. Qualities whose key is missing are passed over.
  Planner(Manifest& manifest, const KeyIndex& keys, bool isForPlayer)
      : manifest_(manifest), keys_(keys), isForPlayer_(isForPlayer) {}

  // Call this first. The first track is the video, if there is any.
  const std::vector<PlannedTrack>& chooseTracks();
  // Describes what is not read, apart from lower qualities of the video.
  std::vector<std::string> passedOver();
  // Describes the sets that no track takes, in the period that has this time.
  std::vector<std::string> unreadAt(int64_t time) const;
  // Returns SegmentIndex::mainPart of the first track.
  std::optional<int64_t> mainPart();
  bool isEncryptedWhole();
  Availability availabilityOf(const PlannedTrack& track, const TrackPosition& position);
  // `budget` is in bits a second. Without one, it takes the best. It avoids those representations if it can.
  PlannedStep next(const PlannedTrack& track, const TrackPosition& position, std::optional<double> budget,
                   const std::set<std::string>& avoided);

 private:
  using Ladder = std::vector<const Representation*>;

  const AdaptationSet* setOf(const PlannedTrack& track, const Period& period) const;
  bool isTaken(const AdaptationSet& set, const Period& period) const;
  Ladder ranked(const AdaptationSet& set, const std::string& family) const;
  std::optional<KeyId> missingKeyOf(const Representation& representation);
  const Representation& bestOf(const AdaptationSet& set, const std::string& family);
  Ladder ladderOf(const AdaptationSet& set, const std::string& family);
  bool canSwitchTo(const Representation& representation, const TrackPosition& position);
  const Representation& choose(const Ladder& ladder, const TrackPosition& position,
                               std::optional<double> budget, const std::set<std::string>& avoided);
  PlannedStep stepOverAbsence(const Period& period, int64_t time);

  Manifest& manifest_;
  const KeyIndex& keys_;
  bool isForPlayer_;
  std::vector<PlannedTrack> tracks_;
  // These are for representations whose manifest names no key id, and are by their ids.
  std::map<std::string, std::optional<KeyId>> missingKeys_;
};

}  // namespace pxc::media
