// Walks through the samples of some of a movie's tracks, in an order that keeps the tracks together.
#pragma once

#include <map>

#include "media/mp4/movie.h"

namespace pxc::mp4 {

// Times are in the track's ticks, after its edit list.
struct LocatedSample {
  uint32_t track;  // an index into the chosen tracks
  uint64_t offset;
  uint32_t size;
  int64_t time;
  int64_t decodeTime;
  uint32_t duration;
  bool isSync;
  bool hidden;       // left out by the edit list
  const Track* box;  // as the sample's own header describes the track
  const SampleEntry* entry;
  std::optional<Protection> protection;
};

class Cursor : public NonCopyable {
 public:
  // `chosen` indexes the movie's tracks. Seeking follows the first chosen track.
  Cursor(Movie& movie, const media::Source& source, std::vector<size_t> chosen);

  // These return microseconds. A stream's segments may start at any time.
  int64_t start() const { return start_; }
  std::optional<int64_t> end() const { return end_; }
  // Returns the track's first samples, if they come early enough to be known. Call it before reading.
  const SampleList& firstSamplesOf(uint32_t track) const {
    return laterFirstSamples_.contains(track) ? laterFirstSamples_.at(track) : listOf(track);
  }

  // Returns nothing at the end.
  std::optional<LocatedSample> next();
  // Seeks the first track to its last sync sample at or before this time, and the other tracks to the time
  // itself.
  void seek(int64_t microseconds);

 private:
  const SampleList& listOf(uint32_t track) const { return batch_.lists[chosen_[track]]; }
  const Track& trackAt(uint32_t track) const { return movie_.tracks()[chosen_[track]]; }
  int64_t ticksOf(uint32_t track, int64_t mediaTime) const { return mediaTime + trackAt(track).shift; }
  // The first header's edit list does not limit what has been joined to the file.
  int64_t shownUntil(uint32_t track) const {
    return movie_.isJoined() ? INT64_MAX : trackAt(track).shownUntil;
  }
  int64_t microsecondsOf(uint32_t track, int64_t mediaTime) const;

  void enter(Batch batch);
  void note(const Batch& batch);
  std::optional<Batch> batchAt(const SeekPoint& seekPoint);
  void findLaterFirstSamples();
  void findStart();
  int64_t endOf(const Batch& batch) const;
  std::optional<int64_t> findEnd();
  std::optional<uint32_t> earliestTrack();
  std::optional<int64_t> lastSyncFrom(const SeekPoint& seekPoint, int64_t microseconds);

  Movie& movie_;
  const media::Source& source_;
  std::vector<size_t> chosen_;
  Batch batch_;
  std::vector<size_t> nextSamples_;
  std::map<uint32_t, SampleList> laterFirstSamples_;
  std::map<uint64_t, int64_t> seekPoints_;  // the first track's decoding times, by offset
  int64_t start_ = 0;
  std::optional<int64_t> end_;
  // How far each track's decoding times are moved back, so that no sample is presented before it is decoded.
  std::vector<int64_t> decodingLeads_;
  // After a seek, samples before these times are skipped.
  int64_t firstDecodeTime_ = INT64_MIN;
  int64_t othersFrom_ = INT64_MIN;
};

}  // namespace pxc::mp4
