// Short runs of new pixels are searched for among the old, and each match votes for an offset. The best
// offsets are then tried cell by cell, and the winner's rectangle is grown to the pixel.
#include "frames/desktop/motion.h"

#include <bitset>
#include <map>
#include <unordered_map>

namespace pxc::frames {
namespace {

constexpr int kRunLength = 16;
// Only every kRowStep-th old row is searched, so runs are sampled from that many adjacent rows.
constexpr int kRowStep = 4;
constexpr size_t kMaxSampledCells = 256;
// A run with more matches than this is too common to locate anything.
constexpr size_t kMaxMatches = 48;
constexpr size_t kOffsetsTried = 6;
// A copy that fixes fewer pixels saves less than the search costs.
constexpr int kMinMotion = 1024;

constexpr uint64_t kHashFactor = 0x9e3779b97f4a7c15;
constexpr uint64_t kOldestFactor = [] {
  uint64_t power = 1;
  for (int i = 0; i < kRunLength; ++i) power *= kHashFactor;
  return power;
}();

uint64_t hashOfRun(const uint32_t* pixels) {
  uint64_t hash = 0;
  for (const uint32_t pixel : std::span(pixels, kRunLength)) hash = (hash + pixel) * kHashFactor;
  return hash;
}

int edgesInRun(const uint32_t* pixels) {
  int edges = 0;
  for (int i = 1; i < kRunLength; ++i) edges += pixels[i] != pixels[i - 1] ? 1 : 0;
  return edges;
}

class Runs {
 public:
  // Samples the run with the most edges from each of a few rows in the middle of a change.
  void sample(const Canvas& now, Area change) {
    const int top = std::max(change.top, change.top + (change.height() - kRowStep) / 2);
    const int lastLeft = std::min(change.right - 1, now.bounds().right - kRunLength);
    for (int y = top; y < std::min(change.bottom, top + kRowStep); ++y) {
      int best = -1;
      int maxEdges = 1;
      for (int x = change.left; x <= lastLeft; x += kRunLength) {
        const int edges = edgesInRun(now.at(x, y));
        if (edges > maxEdges) std::tie(best, maxEdges) = std::pair(x, edges);
      }
      if (best < 0) continue;
      const uint64_t hash = hashOfRun(now.at(best, y));
      filter_.set(hash >> kFilterShift);
      runs_[hash].places.push_back({best, y});
    }
  }

  void search(const Canvas& before, Area area) {
    for (int y = area.top; y < area.bottom && area.width() >= kRunLength; y += kRowStep) {
      const uint32_t* row = before.at(0, y);
      uint64_t hash = hashOfRun(row + area.left);
      for (int x = area.left;; ++x) {
        if (filter_[hash >> kFilterShift]) noteMatch(hash, {x, y});
        if (x + kRunLength == area.right) break;
        hash = (hash + row[x + kRunLength] - row[x] * kOldestFactor) * kHashFactor;
      }
    }
  }

  // Returns the offsets with the most votes first, and the nearest first among equals.
  std::vector<Offset> offsets() const {
    std::map<std::pair<int, int>, int> votes;
    for (const auto& [hash, run] : runs_) {
      if (run.matches.size() > kMaxMatches) continue;
      for (const Offset place : std::span(run.places).first(std::min<size_t>(run.places.size(), 2))) {
        for (const Offset find : run.matches) ++votes[{find.x - place.x, find.y - place.y}];
      }
    }
    votes.erase({0, 0});
    std::vector<std::array<int, 4>> ranked;
    ranked.reserve(votes.size());
    for (const auto& [offset, count] : votes)
      ranked.push_back(
          {-count, std::abs(offset.first) + std::abs(offset.second), offset.first, offset.second});
    const auto tried = static_cast<ptrdiff_t>(std::min(ranked.size(), kOffsetsTried));
    std::partial_sort(ranked.begin(), ranked.begin() + tried, ranked.end());
    std::vector<Offset> best;
    for (const auto& [rank, distance, x, y] : std::span(ranked).first(tried)) best.push_back({x, y});
    return best;
  }

 private:
  static constexpr int kFilterShift = 47;

  struct Run {
    std::vector<Offset> places;
    std::vector<Offset> matches;
  };

  void noteMatch(uint64_t hash, Offset place) {
    const auto run = runs_.find(hash);
    if (run != runs_.end() && run->second.matches.size() <= kMaxMatches) run->second.matches.push_back(place);
  }

  std::bitset<size_t{1} << (64 - kFilterShift)> filter_;
  std::unordered_map<uint64_t, Run> runs_;
};

struct Trial {
  Area area{};
  int gain = 0;
};

// Returns the rectangle of cells with the greatest sum, by Kadane's algorithm.
Trial bestCells(const CellGrid<int>& gains, Area cells) {
  Trial best;
  for (int left = cells.left; left < cells.right; ++left) {
    std::vector<int> rowSums(cells.bottom);
    for (int right = left + 1; right <= cells.right; ++right) {
      Trial run{{left, cells.top, right, cells.top}};
      for (int row = cells.top; row < cells.bottom; ++row) {
        rowSums[row] += gains.at(right - 1, row);
        if (run.gain <= 0) run = {{left, row, right, row}};
        run.gain += rowSums[row];
        run.area.bottom = row + 1;
        if (run.gain > best.gain) best = run;
      }
    }
  }
  return best;
}

class MotionSearch {
 public:
  MotionSearch(const Canvas& now, const Canvas& before, const CellGrid<Area>& changes, Area extent)
      : now_(now), before_(before), changes_(changes), extent_(extent) {}

  Trial attempt(Offset source) const {
    const Area reach = reachOf(source);
    const Area cells = CellGrid<int>::cellsOf(reach);
    CellGrid<int> gains(now_.size());
    gains.forEachIn(reach, [&](int& gain, Area part) {
      // The copy gains for a change that it fixes, and loses for an unchanged cell that it would corrupt.
      const Area change = changes_.holding(part) & part;
      if (!change.empty() && now_.matches(change, before_, source)) gain = change.pixelCount();
      if (change.empty() && !now_.matches(part, before_, source)) gain = -part.pixelCount();
    });
    const Trial richest = bestCells(gains, cells);
    Trial trial{{}, richest.gain};
    gains.forEachIn(gains.pixelsOf(richest.area) & reach, [&](int gain, Area part) {
      if (gain > 0) trial.area = trial.area | (changes_.holding(part) & part);
    });
    return trial;
  }

  // Grows the area a row or column at a time, for as long as the copy is right for the whole line.
  Area grown(Area area, Offset source) const {
    const auto takes = [&](Area line) {
      return reachOf(source).contains(line) && now_.matches(line, before_, source);
    };
    auto& [left, top, right, bottom] = area;
    while (takes({left - 1, top, left, bottom})) --left;
    while (takes({right, top, right + 1, bottom})) ++right;
    while (takes({left, top - 1, right, top})) --top;
    while (takes({left, bottom, right, bottom + 1})) ++bottom;
    return area;
  }

 private:
  Area reachOf(Offset source) const { return extent_ & (before_.bounds() + -source); }

  const Canvas& now_;
  const Canvas& before_;
  const CellGrid<Area>& changes_;
  Area extent_;
};

}  // namespace

std::optional<Motion> findMotion(const Canvas& now, const Canvas& before, const CellGrid<Area>& changes) {
  std::vector<Area> changed;
  Area extent;
  for (const Area change : changes.all()) {
    if (!change.empty()) changed.push_back(change);
    extent = extent | change;
  }
  if (extent.pixelCount() < kMinMotion) return std::nullopt;

  Runs runs;
  const size_t sampled = std::min(changed.size(), kMaxSampledCells);
  for (size_t i = 0; i < sampled; ++i) runs.sample(now, changed[i * changed.size() / sampled]);
  runs.search(before,
              Area{extent.left, extent.top, extent.right + kRunLength, extent.bottom} & before.bounds());

  const MotionSearch search(now, before, changes, extent);
  Trial best{{}, kMinMotion - 1};
  Offset source;
  for (const Offset offset : runs.offsets()) {
    if (const Trial trial = search.attempt(offset); trial.gain > best.gain)
      std::tie(best, source) = std::pair(trial, offset);
  }
  if (best.area.empty()) return std::nullopt;
  return Motion{search.grown(best.area, source), source};
}

}  // namespace pxc::frames
