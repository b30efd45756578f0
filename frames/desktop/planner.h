// Decides what each frame sends, and in which coding. It knows what the receiver has, and where that has lost
// detail.
#pragma once

#include "frames/desktop/motion.h"

namespace pxc::frames {

struct Region {
  Area area;
  Encoding coding;
  Offset source{};  // of a copy
};

class Planner {
 public:
  // How long what went as JPEG must be still before it goes again without loss, in microseconds.
  static constexpr int64_t kStillTime = 300000;

  Planner(Size size, bool mayLose);

  void take(Area damage, const PixelView& from);
  // The copies come first, and the others do not overlap. A key frame has all the desktop, and no copies.
  std::vector<Region> plan(int64_t time, bool keyFrame);
  // The desktop as of the latest plan.
  const Canvas& planned() const { return planned_; }

 private:
  struct Loss {
    Area area;
    int64_t time = 0;
  };

  struct Choice {
    Area area;
    std::optional<Encoding> coding;
  };

  void planCopies(int64_t time, std::vector<Region>& regions);
  void moveLosses(const Motion& motion, int64_t time);
  Choice chooseFor(Area change, const Loss& loss, int64_t time) const;
  CellGrid<Choice> choose(int64_t time) const;
  static void joinPhotographs(CellGrid<Choice>& choices);
  static void gather(const CellGrid<Choice>& choices, std::vector<Region>& regions);
  void commit(const Region& region, int64_t time);

  bool mayLose_;
  Canvas latest_;
  Canvas planned_;
  CellGrid<Area> changes_;  // outside which the two are equal
  CellGrid<Loss> losses_;
};

}  // namespace pxc::frames
