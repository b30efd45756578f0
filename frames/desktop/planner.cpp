#include "frames/desktop/planner.h"

#include <algorithm>
#include <map>

#include "frames/desktop/texture.h"

namespace pxc::frames {
namespace {

constexpr size_t kMaxMotions = 2;
// A region has at most this many cells, so that two threads can share a 1080p video.
constexpr int kMaxRegion = 512;
// Refreshing more cells in a frame would delay the echo of typing. This many take up to 1.5 MiB.
constexpr int kMaxRefreshedCells = 256;
constexpr uint64_t kRawBytesPerPixel = 3;
// Beside a video, refreshing gets this fraction of the budget.
constexpr uint64_t kRefreshDivisor = 4;
// These hold a line of text across a screen.
constexpr int kMaxSmallCells = 64;
// A JPEG's tables cost as much as this many raw pixels.
constexpr int kMinJpeg = 256;
// A gap of up to this many plain cells between two photographic cells is treated as part of the photograph.
constexpr int kMaxGap = 2;

Encoding losslessFor(const Texture& texture) {
  return texture.hasFewRepeats() ? Encoding::Raw : Encoding::Tiles;
}

}  // namespace

Planner::Planner(Size size, bool allowsLossy)
    : allowsLossy_(allowsLossy), latest_(size), planned_(size), changes_(size), losses_(size) {}

void Planner::take(Area damage, const PixelView& from) {
  damage = damage & latest_.bounds();
  if (damage.empty()) return;
  latest_.take(damage, from);
  changes_.forEachIn(damage, [](Area& change, Area part) { change = change | part; });
}

// A copy of a lossy area is lossy too.
void Planner::moveLosses(const Motion& motion, int64_t time) {
  std::vector<Area> moved;
  losses_.forEachIn(motion.area + motion.source, [&](const Loss& loss, Area part) {
    if (!(loss.area & part).empty()) moved.push_back((loss.area & part) + -motion.source);
  });
  losses_.forEachIn(motion.area, [](Loss& loss, Area part) {
    if (part.contains(loss.area)) loss = {};
  });
  for (const Area area : moved)
    losses_.forEachIn(area, [&](Loss& loss, Area part) { loss = {loss.area | part, time}; });
}

void Planner::trimChanges() {
  changes_.forEachIn(latest_.bounds(),
                     [&](Area& change, Area) { change = latest_.difference(change, planned_); });
}

void Planner::planCopies(int64_t time, std::vector<Region>& regions) {
  trimChanges();
  while (regions.size() < kMaxMotions) {
    const std::optional<Motion> motion = findMotion(latest_, planned_, changes_);
    if (!motion) return;
    regions.push_back({motion->area, Encoding::Copy, motion->source});
    planned_.copy(motion->area, planned_, motion->source);
    moveLosses(*motion, time);
    changes_.forEachIn(
        motion->area, [&](Area& change, Area part) { change = latest_.difference(change | part, planned_); });
  }
}

Planner::Choice Planner::chooseFor(Area change, const Loss& loss, int64_t time) const {
  const Texture texture = Texture::of(latest_, change);
  // The smooth parts of a video stay JPEG, like the rest of it, however long a slow link takes for a frame.
  const bool inVideo = !loss.area.empty() && (time - loss.time < kStillTime || loss.time == plannedAt_) &&
                       texture.soft > texture.hard;
  const bool isJpeg = allowsLossy_ && change.pixelCount() >= kMinJpeg && (inVideo || texture.isPhotograph());
  return {change, isJpeg ? Encoding::Jpeg : losslessFor(texture)};
}

CellGrid<Planner::Choice> Planner::choose(int64_t time) const {
  CellGrid<Choice> choices(latest_.size());
  choices.forEachIn(latest_.bounds(), [&](Choice& choice, Area cell) {
    const Area change = changes_.holding(cell);
    if (!change.empty()) choice = chooseFor(change, losses_.holding(cell), time);
  });
  return choices;
}

// Each JPEG has its own tables and its own dispatch, so holes in a video would cost more than they save. A
// smooth cell that is lossy already loses nothing by going with the rest.
void Planner::fillVideo(CellGrid<Choice>& choices) const {
  Area video;
  int jpegCells = 0;
  for (const Choice& choice : choices.all()) {
    if (choice.encoding != Encoding::Jpeg) continue;
    video = video | choice.area;
    ++jpegCells;
  }
  if (2 * jpegCells < CellGrid<Choice>::cellsOf(video).pixelCount()) return;
  choices.forEachIn(video, [&](Choice& choice, Area part) {
    if (choice.encoding == Encoding::Jpeg || !losses_.holding(part).area.contains(part)) return;
    const Texture texture = Texture::of(latest_, part);
    if (texture.isPhotograph() || texture.soft >= texture.hard) choice = {choice.area | part, Encoding::Jpeg};
  });
}

void Planner::addRefreshes(CellGrid<Choice>& choices, int64_t time, uint64_t budget) const {
  if (std::ranges::count(choices.all(), Encoding::Jpeg, &Choice::encoding) > 0) budget /= kRefreshDivisor;
  int refreshed = 0;
  uint64_t bytes = 0;
  choices.forEachIn(latest_.bounds(), [&](Choice& choice, Area cell) {
    const Loss& loss = losses_.holding(cell);
    // A clock that has gone backwards must not postpone the refresh.
    const bool isDue = !loss.area.empty() && (time - loss.time >= kStillTime || time < loss.time);
    if (!isDue || choice.encoding == Encoding::Jpeg || bytes > budget || refreshed++ >= kMaxRefreshedCells)
      return;
    const Area area = choice.area | loss.area;
    choice = {area, losslessFor(Texture::of(latest_, area))};
    bytes += kRawBytesPerPixel * area.pixelCount();
  });
}

void Planner::joinPhotographs(CellGrid<Choice>& choices) {
  const Area cells = CellGrid<Choice>::cellsOf(choices.bounds());
  for (int row = 0; row < cells.bottom; ++row) {
    int gapStart = -kMaxGap - 1;
    for (int column = 0; column < cells.right; ++column) {
      const std::optional<Encoding> encoding = choices.at(column, row).encoding;
      // A cell that has not changed stays as it is.
      if (!encoding) gapStart = -kMaxGap - 1;
      if (encoding != Encoding::Jpeg) continue;
      if (column - gapStart <= kMaxGap) {
        for (int inGap = gapStart; inGap < column; ++inGap) choices.at(inGap, row).encoding = Encoding::Jpeg;
      }
      gapStart = column + 1;
    }
  }
}

// Cells with the same encoding form a run along their row. A run joins the region above it if that has the
// same columns.
void Planner::gather(const CellGrid<Choice>& choices, std::vector<Region>& regions) {
  const Area cells = CellGrid<Choice>::cellsOf(choices.bounds());
  std::map<std::tuple<int, int, Encoding>, size_t> above;
  for (int row = 0; row < cells.bottom; ++row) {
    decltype(above) here;
    for (int column = 0; column < cells.right;) {
      const int first = column;
      const std::optional<Encoding> encoding = choices.at(first, row).encoding;
      Area run;
      for (; column < cells.right && choices.at(column, row).encoding == encoding; ++column)
        run = run | choices.at(column, row).area;
      if (!encoding) continue;

      const auto open = above.find({first, column, *encoding});
      const bool joins =
          open != above.end() &&
          CellGrid<Choice>::cellsOf(regions[open->second].area | run).pixelCount() <= kMaxRegion;
      if (!joins) regions.push_back({run, *encoding});
      const size_t index = joins ? open->second : regions.size() - 1;
      regions[index].area = regions[index].area | run;
      here[{first, column, *encoding}] = index;
    }
    above = std::move(here);
  }
}

void Planner::commit(const Region& region, int64_t time) {
  planned_.copy(region.area, latest_);
  changes_.forEachIn(region.area, [](Area& change, Area) { change = {}; });
  losses_.forEachIn(region.area, [&](Loss& loss, Area part) {
    if (region.encoding == Encoding::Jpeg) {
      loss = {loss.area | part, time};
    } else if (part.contains(loss.area)) {
      loss = {};
    }
  });
}

std::vector<Region> Planner::plan(int64_t time, bool keyFrame, uint64_t budget) {
  std::vector<Region> regions;
  if (keyFrame) {
    changes_.forEachIn(latest_.bounds(), [](Area& change, Area cell) { change = cell; });
  } else {
    planCopies(time, regions);
  }
  const size_t copies = regions.size();
  CellGrid<Choice> choices = choose(time);
  fillVideo(choices);
  addRefreshes(choices, time, budget);
  joinPhotographs(choices);
  gather(choices, regions);
  for (const Region& region : std::span(regions).subspan(copies)) commit(region, time);
  plannedAt_ = time;
  return regions;
}

std::vector<Region> Planner::planSmallChanges(int64_t time) {
  trimChanges();
  CellGrid<Choice> all = choose(time);
  CellGrid<Choice> small = all;
  // The plain parts of a video must not run ahead of the rest of it.
  all.forEachIn(latest_.bounds(), [&](const Choice& choice, Area cell) {
    if (choice.encoding != Encoding::Jpeg) return;
    const Area around = Area{cell.left - 1, cell.top - 1, cell.right + 1, cell.bottom + 1} & latest_.bounds();
    small.forEachIn(around, [](Choice& neighbour, Area) { neighbour = {}; });
  });
  const auto count =
      std::ranges::count_if(small.all(), [](const Choice& choice) { return choice.encoding.has_value(); });
  std::vector<Region> regions;
  if (count <= kMaxSmallCells) gather(small, regions);
  for (const Region& region : regions) commit(region, time);
  return regions;
}

}  // namespace pxc::frames
