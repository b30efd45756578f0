// The segments of one representation. Most are computed from a template, so they are made on demand.
#pragma once

#include <functional>

#include "codec/cenc/protection.h"
#include "media/damage.h"

namespace pxc::media {

constexpr uint64_t kMaxSegments = 1000000;

struct Resource {
  std::string url;
  uint64_t start = 0;
  uint64_t end = UINT64_MAX;
  std::optional<Block> iv{};  // set if it is encrypted whole, with HLS's AES-128

  bool operator==(const Resource&) const = default;
};

// Times are in microseconds, on the presentation's timeline.
struct Segment {
  Resource media;
  std::optional<Resource> initialisation{};
  // Segments with the same name here have media times that continue each other.
  std::string timeline{};
  std::optional<int64_t> offset{};  // what is added to the media's times, if the manifest says
  bool isGap = false;               // the manifest says that it does not exist
  bool mayBeAbsent = false;         // only the rounding of a duration may have called for it
  int64_t start = 0;
  int64_t end = 0;
};

class SegmentIndex {
 public:
  // Takes a segment's place in the list, and its time in ticks. It need not set `start` and `end`.
  using Make = std::function<Segment(uint64_t place, int64_t time)>;

  // A time of `zero` ticks is `origin` microseconds.
  SegmentIndex(uint32_t timeScale, int64_t zero, int64_t origin)
      : timeScale_(timeScale), zero_(zero), origin_(origin) {}

  // Adds segments of equal duration. Throws if their times are out of range, or go back.
  void add(int64_t time, int64_t duration, uint64_t count = 1);
  // Passes over places, whose segments are no longer available. Call it before `add`.
  void skip(uint64_t count) { first_ = end_ = count; }
  // Moves all the segments this many microseconds later, onto timelines of their own.
  void delay(int64_t microseconds);

  uint64_t count() const { return end_ - first_; }
  // The index must not be empty.
  Extent<int64_t> extent() const { return {spanOf(first_).from, spanOf(end_ - 1).to}; }
  int64_t maxDuration() const { return maxDuration_; }
  // Returns the first segment that ends after this time.
  std::optional<Segment> containing(int64_t time) const;
  // Returns the first segment whose middle is after this time, which is the end of the previous one. That
  // allows for rounding that differs between representations.
  std::optional<Segment> following(int64_t time) const;
  int64_t microsecondsOf(int64_t ticks) const;

  Make make;
  size_t weight = 0;       // how many entries this and `make` store
  bool isGrowing = false;  // a live stream will add to it
  bool keepsAll = false;   // and will remove nothing
  bool isEncryptedWhole = false;
  bool isCutOff = false;
  std::optional<int64_t> mainPart{};  // the start of its longest timeline, unless that is the first
  int64_t holdBack = 0;               // how far from its end a player should stay

 private:
  struct Run {
    uint64_t place;
    int64_t time;
    int64_t duration;
  };

  Extent<int64_t> ticksOf(uint64_t place) const;
  Extent<int64_t> spanOf(uint64_t place) const;
  std::optional<Segment> firstWhere(const std::function<bool(Extent<int64_t>)>& isLateEnough) const;

  uint32_t timeScale_;
  int64_t zero_;
  int64_t origin_;
  std::vector<Run> runs_;
  uint64_t first_ = 0;
  uint64_t end_ = 0;
  int64_t maxDuration_ = 0;
};

}  // namespace pxc::media
