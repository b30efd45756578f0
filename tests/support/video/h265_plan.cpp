#include "tests/support/video/h265_plan.h"

#include <random>

namespace pxc::test {
namespace {

constexpr uint32_t kNalTrailN = 0;
constexpr uint32_t kNalTrailR = 1;

class Planner {
 public:
  Planner(uint32_t seed, uint32_t maxLsb) : random_(seed), lsbMask_(static_cast<int32_t>(maxLsb - 1)) {}

  // Adds a picture, and then up to two that are output before it.
  void addGroup() {
    const auto between = static_cast<int32_t>(below(3));
    const uint32_t type = pictures.empty() ? h265::kNalIdrWRadl : below(5) > 0 ? kNalTrailR : irapType();
    int32_t anchor = latest_ + between + 1;
    const bool followsEnd = type == h265::kNalCra && below(3) == 0;
    if (followsEnd) pictures.back().endsSequence = true;
    // Neither trailing pictures nor a CRA picture keep anything from before the previous IRAP picture
    // (8.3.2).
    std::erase_if(kept_, [&](const Kept& kept) { return kept.picOrderCnt < irap_; });
    if (type == h265::kNalIdrWRadl) {
      kept_.clear();
      anchor = 0;
    } else if (type == h265::kNalBlaWLp || followsEnd) {
      std::erase_if(kept_, [](const Kept& kept) { return kept.isLongTerm; });
      for (Kept& kept : kept_) kept.picOrderCnt -= anchor & ~lsbMask_;
      anchor &= lsbMask_;
    }
    if (type == kNalTrailR) dropAndMark();
    add({type, 0, anchor}, true);
    if (type != kNalTrailR) irap_ = anchor;
    for (int32_t count = anchor - between; count < anchor; ++count) {
      if (type != kNalTrailR) {
        add({type == h265::kNalIdrWRadl || count == anchor - 1 ? h265::kNalRadlN : h265::kNalRaslN, 0, count},
            false);
      } else if (below(2) == 0) {
        add({kNalTrailR, 0, count}, true);
      } else {
        add({kNalTrailN, below(2), count}, false);
      }
    }
    latest_ = anchor;
  }

  std::vector<PlannedPicture> pictures;

 private:
  struct Kept {
    int32_t picOrderCnt;
    bool isLongTerm = false;
  };

  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
  uint32_t irapType() {
    return std::array{h265::kNalIdrWRadl, h265::kNalBlaWLp, h265::kNalCra, h265::kNalCra}.at(below(4));
  }

  // Room is left for the group's own pictures.
  void dropAndMark() {
    while (kept_.size() + 3 > kMaxPlannedReferences + 1) kept_.erase(kept_.begin() + below(kept_.size()));
    if (below(3) == 0) kept_.at(below(kept_.size())).isLongTerm = true;
  }

  bool isAmbiguous(int32_t count, int32_t current) const {
    const auto clashes = [&](int32_t other) { return other != count && ((other ^ count) & lsbMask_) == 0; };
    return clashes(current) || std::ranges::any_of(pictures, clashes, &PlannedPicture::picOrderCnt);
  }

  void add(PlannedPicture picture, bool isKept) {
    if (picture.isIrap()) kept_.resize(std::min<size_t>(kept_.size(), kMaxPlannedReferences - 1));
    std::ranges::sort(kept_, {}, [&](const Kept& kept) {
      return std::pair(kept.picOrderCnt > picture.picOrderCnt,
                       std::abs(kept.picOrderCnt - picture.picOrderCnt));
    });
    const size_t alwaysUsed = kept_.empty() ? 0 : below(kept_.size());
    for (size_t i = 0; i < kept_.size(); ++i) {
      const auto [count, isLongTerm] = kept_[i];
      const bool isUsed = picture.nalType == h265::kNalRadlN
                              ? count == irap_
                              : !picture.isIrap() && (i == alwaysUsed || below(4) > 0);
      if (isLongTerm) {
        picture.longTerm.push_back({count, isUsed, isAmbiguous(count, picture.picOrderCnt) || below(4) == 0});
      } else {
        picture.shortTerm.push_back({count - picture.picOrderCnt, isUsed});
      }
    }
    if (isKept) kept_.push_back({picture.picOrderCnt});
    pictures.push_back(std::move(picture));
  }

  std::mt19937 random_;
  int32_t lsbMask_;
  std::vector<Kept> kept_;
  int32_t latest_ = 0;
  int32_t irap_ = 0;
};

}  // namespace

std::vector<PlannedPicture> planPictures(uint32_t seed, uint32_t count, uint32_t maxPicOrderCntLsb) {
  Planner planner(seed, maxPicOrderCntLsb);
  while (planner.pictures.size() < count) planner.addGroup();
  return planner.pictures;
}

}  // namespace pxc::test
