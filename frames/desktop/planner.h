// Decides what each frame sends, and in which encoding. It tracks what the receiver has, and which parts of
// that are lossy.
#pragma once

#include "frames/desktop/motion.h"

namespace pxc::frames {

struct Region {
  Area area;
  Encoding encoding;
  Offset source{};  // for a copy only
};

class Planner {
 public:
  // How long an area that was sent as JPEG must be still before it is resent losslessly, in microseconds.
  static constexpr int64_t kStillTime = 300000;

  Planner(Size size, bool allowsLossy);

  void take(Area damage, const PixelView& from);
  // The copies come first, and the other regions do not overlap. A key frame covers the whole desktop, with
  // no copies. The budget, in bytes, limits how much is resent losslessly.
  std::vector<Region> plan(int64_t time, bool keyFrame, uint64_t budget);
  // Plans only changes that are few, lossless and clear of any photograph, as a key's echo is. The rest wait.
  std::vector<Region> planSmallChanges(int64_t time);
  // The desktop as of the latest plan.
  const Canvas& planned() const { return planned_; }

 private:
  struct Loss {
    Area area;
    int64_t time = 0;
  };

  struct Choice {
    Area area;
    std::optional<Encoding> encoding;
  };

  void trimChanges();
  void planCopies(int64_t time, std::vector<Region>& regions);
  void moveLosses(const Motion& motion, int64_t time);
  Choice chooseFor(Area change, const Loss& loss, int64_t time) const;
  CellGrid<Choice> choose(int64_t time) const;
  void fillVideo(CellGrid<Choice>& choices) const;
  void addRefreshes(CellGrid<Choice>& choices, int64_t time, uint64_t budget) const;
  static void joinPhotographs(CellGrid<Choice>& choices);
  static void gather(const CellGrid<Choice>& choices, std::vector<Region>& regions);
  void commit(const Region& region, int64_t time);

  bool allowsLossy_;
  Canvas latest_;
  Canvas planned_;
  CellGrid<Area> changes_;  // latest_ and planned_ are equal outside these
  CellGrid<Loss> losses_;
  int64_t plannedAt_ = 0;
};

}  // namespace pxc::frames
