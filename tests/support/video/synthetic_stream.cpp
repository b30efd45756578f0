#include "tests/support/video/synthetic_stream.h"

#include <random>

#include "codec/h264/nal_units.h"
#include "codec/h264/nal_writer.h"

namespace pxc::test {
namespace {

using namespace h264;

constexpr Size kMacroblocks = {4, 3};
constexpr uint32_t kOrderBits = 6;

struct Kept {
  uint32_t frameNumber;
  int longTerm = -1;
  bool exists = true;
};

struct PicturePlan {
  uint32_t type;
  bool isReference = true;
  bool isIdr = false;
  uint32_t order = 0;  // used with pic_order_cnt_type 0
};

class StreamWriter {
 public:
  explicit StreamWriter(uint32_t seed) : random_(seed), orderType_(seed % 3), allowsGaps_(seed % 4 == 3) {}

  reference::CodedClip write(uint32_t pictures) {
    clip_.config = Config{4, {sps(), pps()}}.serialise();
    while (clip_.samples.size() < pictures) {
      if (clip_.samples.empty() || oneIn(25)) {
        order_ = frameNumber_ = 0;
        hasForgotten_ = false;
        writePicture({kSliceI, true, true});
      }
      writeGroup();
    }
    return clip_;
  }

 private:
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
  bool oneIn(uint32_t count) { return below(count) == 0; }
  uint32_t ageOf(const Kept& kept) const {
    return (frameNumber_ - kept.frameNumber) % (1U << frameNumberBits_);
  }

  Bytes sps() {
    UnitWriter unit(kSpsUnit, true);
    unit.bits(24, 77 << 16 | 30).number(spsId_).number(frameNumberBits_ - 4).number(orderType_);
    if (orderType_ == 0) unit.number(kOrderBits - 4);
    if (orderType_ == 1) {
      const uint32_t cycle = 1 + below(4);
      unit.flag(!hasOrderDelta_).signedNumber(-4).signedNumber(1).number(cycle);
      for (uint32_t i = 0; i < cycle; ++i) unit.signedNumber(8 + below(6));
    }
    unit.number(referenceCount_)
        .flag(allowsGaps_)
        .number(kMacroblocks.width - 1)
        .number(kMacroblocks.height - 1);
    unit.flag(true).flag(true).flag(true);
    for (int edge = 0; edge < 4; ++edge) unit.number(below(4));
    return unit.flag(false).finish();
  }

  Bytes pps() const {
    UnitWriter unit(kPpsUnit, true);
    unit.number(ppsId_).number(spsId_).flag(false).flag(hasBottomOrder_).number(0).number(0).number(0);
    unit.flag(weighting_ == 1).bits(2, weighting_).signedNumber(0).signedNumber(0).signedNumber(0);
    return unit.bits(3, 0).finish();
  }

  // Writes a reference, and then pictures that are output before it, or after it with pic_order_cnt_type 2.
  void writeGroup() {
    // FFmpeg fills a gap wrongly if it follows a picture that is not a reference, and gets order counts wrong
    // if frame_num wraps within it.
    const bool mayWrap = orderType_ != 0 && (frameNumber_ == 0 || frameNumber_ + 2 >= 1U << frameNumberBits_);
    if (allowsGaps_ && latestIsReference_ && !mayWrap && oneIn(3)) {
      for (uint32_t left = 1 + below(2); left > 0; --left) keep({frameNumber_, -1, false});
    }
    const uint32_t between = below(orderType_ == 0 ? 4 : 2);
    const uint32_t start = std::exchange(order_, order_ + 4 * (between + 1));
    if (writePicture({oneIn(12) ? kSliceI : kSliceP, true, false, order_})) return;
    // FFmpeg does not reset order counts after MMCO 5, and B pictures depend on them.
    const uint32_t type = allowsGaps_ || hasForgotten_ ? kSliceP : kSliceB;
    if (between == 3) writePicture({type, true, false, start + 8});
    for (uint32_t i = 1; i <= between; ++i) {
      if (between < 3 || i != 2) writePicture({type, false, false, start + 4 * i});
    }
  }

  void keep(const Kept& kept) {
    if (kept_.size() == referenceCount_) kept_.erase(std::ranges::find(kept_, -1, &Kept::longTerm));
    kept_.push_back(kept);
    frameNumber_ = (kept.frameNumber + 1) % (1U << frameNumberBits_);
  }

  void forget(size_t index, std::vector<uint32_t>& codes) {
    const Kept& kept = kept_[index];
    codes.push_back(kept.longTerm < 0 ? kForgetShortTerm : kForgetLongTerm);
    codes.push_back(kept.longTerm < 0 ? ageOf(kept) - 1 : kept.longTerm);
    kept_.erase(kept_.begin() + static_cast<ptrdiff_t>(index));
  }

  int takeLongTermIndex() {
    const int index = static_cast<int>(below(longTermLimit_));
    std::erase_if(kept_, [=](const Kept& kept) { return kept.longTerm == index; });
    return index;
  }

  // Applies some random MMCOs to the DPB, and returns their syntax elements.
  std::vector<uint32_t> markingFor(Kept& current) {
    std::vector<uint32_t> codes;
    for (size_t i = kept_.size(); i-- > 0;) {
      const bool isAboutToWrap = kept_[i].longTerm < 0 && ageOf(kept_[i]) + 6 >= 1U << frameNumberBits_;
      if (isAboutToWrap || oneIn(4 * referenceCount_)) forget(i, codes);
    }
    if (oneIn(6)) {
      longTermLimit_ = below(referenceCount_);
      std::erase_if(kept_,
                    [this](const Kept& kept) { return kept.longTerm >= static_cast<int>(longTermLimit_); });
      codes.insert(codes.end(), {kLimitLongTerm, longTermLimit_});
    }
    if (longTermLimit_ > 0 && !kept_.empty() && kept_.back().longTerm < 0 && kept_.back().exists &&
        oneIn(4)) {
      const int index = takeLongTermIndex();
      codes.insert(codes.end(), {kMakeLongTerm, ageOf(kept_.back()) - 1, static_cast<uint32_t>(index)});
      kept_.back().longTerm = index;
    } else if (longTermLimit_ > 0 && oneIn(6)) {
      if (kept_.size() == referenceCount_) forget(below(kept_.size()), codes);
      current.longTerm = takeLongTermIndex();
      codes.insert(codes.end(), {kKeepAsLongTerm, static_cast<uint32_t>(current.longTerm)});
    }
    if (!codes.empty() && kept_.size() == referenceCount_) forget(below(kept_.size()), codes);
    return codes;
  }

  // Returns the initial list of a P slice: short-term references from the latest, and then long-term ones by
  // index.
  std::vector<Kept> referenceList() const {
    std::vector<Kept> list = kept_;
    std::ranges::sort(list, {}, [this](const Kept& kept) { return std::pair(kept.longTerm, ageOf(kept)); });
    return list;
  }

  void writeLists(UnitWriter& unit, uint32_t listCount, const std::vector<Kept>& list, uint32_t frameNumber) {
    if (listCount == 2) unit.flag(true);
    unit.flag(true);
    for (uint32_t i = 0; i < listCount; ++i) unit.number(list.size() - 1);
    for (uint32_t i = 0; i < listCount; ++i) {
      const bool changes = !allowsGaps_ && oneIn(3);
      unit.flag(changes);
      const Kept& first = list[below(list.size())];
      if (changes && first.longTerm >= 0) unit.number(2).number(first.longTerm).number(3);
      if (changes && first.longTerm < 0)
        unit.number(0).number((frameNumber - first.frameNumber) % (1U << frameNumberBits_) - 1).number(3);
    }
    if (weighting_ != 1) return;
    unit.number(5).number(4);
    for (size_t i = 0; i < 2 * list.size() * listCount; ++i) {
      const bool isGiven = oneIn(2);
      unit.flag(isGiven);
      for (size_t plane = 0; isGiven && plane <= i % 2; ++plane)
        unit.signedNumber(12 + below(20)).signedNumber(int64_t{below(20)} - 10);
    }
  }

  void writeMacroblock(UnitWriter& unit, uint32_t type, const std::vector<Kept>& list) {
    if (type != kSliceI) unit.number(0);
    const uint32_t first = type != kSliceI ? below(list.size()) : 0;
    if (type == kSliceI || !list[first].exists || oneIn(4)) {
      unit.number(type == kSliceI ? 25 : type == kSliceP ? 30 : 48).align();
      for (int i = 0; i < 384; ++i) unit.bits(8, 1 + below(255));
      return;
    }
    const uint32_t lists = type == kSliceP ? 0 : 1 + below(3);
    unit.number(lists);
    for (uint32_t i = 0; i < (lists == 3 ? 2 : 1); ++i) {
      const uint32_t index = i == 0 ? first : below(list.size());
      if (list.size() == 2) unit.flag(index == 0);
      if (list.size() > 2) unit.number(index);
    }
    // The macroblock has no motion and no residual.
    unit.bits(lists == 3 ? 5 : 3, 31);
  }

  void writeOrder(UnitWriter& unit, const PicturePlan& plan) const {
    if (orderType_ == 0) unit.bits(kOrderBits, plan.order);
    if (orderType_ == 1 && hasOrderDelta_) unit.signedNumber(plan.isIdr ? 0 : std::ssize(clip_.samples) % 2);
    if (hasBottomOrder_ && (orderType_ == 0 || (orderType_ == 1 && hasOrderDelta_))) unit.signedNumber(1);
  }

  static void writeMarking(UnitWriter& unit, const std::vector<uint32_t>& codes) {
    unit.flag(!codes.empty());
    for (const uint32_t code : codes) unit.number(code);
    if (!codes.empty()) unit.number(0);
  }

  // Returns true if the picture has MMCO 5.
  bool writePicture(const PicturePlan& plan) {
    const std::vector<Kept> list = referenceList();
    const uint32_t frameNumber = frameNumber_;
    Kept current{frameNumber, plan.isIdr && referenceCount_ > 1 && oneIn(3) ? 0 : -1};
    const bool forgetsAll = !plan.isIdr && plan.order == order_ && oneIn(30);
    std::vector<uint32_t> codes = {kForgetAll};
    if (plan.isIdr || forgetsAll) {
      kept_.clear();
      longTermLimit_ = current.longTerm + 1;
      order_ = current.frameNumber = 0;
      hasForgotten_ = forgetsAll;
    } else if (plan.isReference) {
      codes = markingFor(current);
    }
    if (plan.isReference) keep(current);
    latestIsReference_ = plan.isReference;

    Bytes sample;
    for (uint32_t next = 0; next < kMacroblocks.width * kMacroblocks.height;) {
      UnitWriter unit(plan.isIdr ? kIdrUnit : kSliceUnit, plan.isReference);
      unit.number(next).number(plan.type).number(ppsId_).bits(frameNumberBits_, frameNumber);
      if (plan.isIdr) unit.number(clip_.samples.size());
      writeOrder(unit, plan);
      if (plan.type != kSliceI) writeLists(unit, plan.type == kSliceB ? 2 : 1, list, frameNumber);
      if (plan.isIdr) unit.flag(false).flag(current.longTerm == 0);
      if (plan.isReference && !plan.isIdr) writeMarking(unit, codes);
      unit.signedNumber(0);
      do {
        writeMacroblock(unit, plan.type, list);
      } while (++next < kMacroblocks.width * kMacroblocks.height && !oneIn(8));
      appendUnit(sample, unit.finish(), 4);
    }
    clip_.samples.push_back({sample, std::ssize(clip_.samples)});
    return forgetsAll;
  }

  std::mt19937 random_;
  uint32_t orderType_;
  bool allowsGaps_;
  uint32_t referenceCount_ = oneIn(6) ? 16 : 1 + below(6);
  // Sixteen bits of zeros need an emulation prevention byte now and then.
  uint32_t frameNumberBits_ = oneIn(4) ? 16 : referenceCount_ > 6 ? 5 : 4;
  uint32_t spsId_ = below(32);
  uint32_t ppsId_ = below(256);
  uint32_t weighting_ = below(3);
  bool hasOrderDelta_ = oneIn(2);
  bool hasBottomOrder_ = oneIn(2);

  reference::CodedClip clip_;
  std::vector<Kept> kept_;
  uint32_t longTermLimit_ = 0;
  uint32_t frameNumber_ = 0;  // for the next picture
  uint32_t order_ = 0;  // the order count of the latest group's first picture
  bool hasForgotten_ = false;
  bool latestIsReference_ = true;
};

}  // namespace

reference::CodedClip syntheticStream(uint32_t seed, uint32_t pictures) {
  return StreamWriter(seed).write(pictures);
}

}  // namespace pxc::test
