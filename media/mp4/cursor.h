// Walks through the samples of some of a movie's tracks, in an order that keeps the tracks together.
#pragma once

#include <map>

#include "media/mp4/movie.h"

namespace pxc::mp4 {

// Times are in the track's ticks, and the movie starts at 0.
struct PlacedSample {
  uint32_t track;  // among those chosen
  uint64_t offset;
  uint32_t size;
  int64_t time;
  int64_t decodeTime;
  uint32_t duration;
  bool isKey;
  bool hidden;  // by the edit list
  const SampleEntry* entry;
  std::optional<Protection> protection;
};

class Cursor : public NonCopyable {
 public:
  // `chosen` indexes the movie's tracks. Seeking goes by the first.
  Cursor(Movie& movie, const media::Source& source, std::vector<size_t> chosen);

  // In microseconds; 0 if unknown.
  int64_t duration() const { return duration_; }
  // The track's first samples, if they come early enough to be known. Ask before reading.
  const SampleList& openingOf(uint32_t track) const {
    return laterOpenings_.contains(track) ? laterOpenings_.at(track) : listOf(track);
  }

  // Nothing at the end.
  std::optional<PlacedSample> next();
  // Goes to the first track's last key frame that is not after this time, and to the time itself in the
  // others.
  void seek(int64_t microseconds);

 private:
  const SampleList& listOf(uint32_t track) const { return batch_.lists[chosen_[track]]; }
  const Track& trackAt(uint32_t track) const { return movie_.tracks()[chosen_[track]]; }
  int64_t ticksOf(uint32_t track, int64_t mediaTime) const;
  int64_t microsecondsOf(uint32_t track, int64_t mediaTime) const;

  void enter(Batch batch);
  void note(const Batch& batch);
  std::optional<Batch> batchAt(const Landmark& landmark);
  void findLaterOpenings();
  void findOrigin();
  int64_t findDuration();
  std::optional<uint32_t> earliestTrack();
  std::optional<int64_t> lastKeyFrom(const Landmark& landmark, int64_t microseconds);

  Movie& movie_;
  const media::Source& source_;
  std::vector<size_t> chosen_;
  Batch batch_;
  std::vector<size_t> places_;
  std::map<uint32_t, SampleList> laterOpenings_;
  std::map<uint64_t, int64_t> landmarks_;  // the first track's decoding times, by offset
  int64_t origin_ = 0;                     // in microseconds
  int64_t duration_ = 0;
  // For each track, how much earlier its samples are decoded than they say, so that none is shown before
  // that.
  std::vector<int64_t> decodingLeads_;
  // After a seek, what comes before these is passed over.
  int64_t firstDecodeTime_ = INT64_MIN;
  int64_t othersFrom_ = INT64_MIN;
};

}  // namespace pxc::mp4
