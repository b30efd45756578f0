#include "tests/support/video/synthetic_stream.h"

#include <random>

#include "codec/h264/nal_units.h"
#include "codec/nal_writer.h"

namespace pxc::test {
namespace {

using namespace h264;

constexpr Size kMacroblocks = {4, 3};
constexpr uint32_t kLog2MaxPicOrderCntLsb = 6;

struct DpbEntry {
  uint32_t frameNum;
  int longTerm = -1;
  bool exists = true;
};

struct PicturePlan {
  uint32_t type;
  bool isReference = true;
  bool isIdr = false;
  uint32_t picOrderCnt = 0;  // used with pic_order_cnt_type 0
};

class StreamWriter {
 public:
  explicit StreamWriter(uint32_t seed)
      : random_(seed), picOrderCntType_(seed % 3), allowsGaps_(seed % 4 == 3) {}

  reference::CodedClip write(uint32_t pictures) {
    clip_.config = serialiseConfig({4, {sps(), pps()}});
    while (clip_.samples.size() < pictures) {
      if (clip_.samples.empty() || oneIn(25)) {
        picOrderCnt_ = frameNum_ = 0;
        hadMmco5_ = false;
        writePicture({kSliceI, true, true});
      }
      writeGroup();
    }
    return clip_;
  }

 private:
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_() % limit); }
  bool oneIn(uint32_t count) { return below(count) == 0; }
  uint32_t ageOf(const DpbEntry& entry) const {
    return (frameNum_ - entry.frameNum) % (1U << log2MaxFrameNum_);
  }

  Bytes sps() {
    NalWriter nalUnit(kNalSps, true);
    nalUnit.bits(24, 77 << 16 | 30).ue(spsId_).ue(log2MaxFrameNum_ - 4).ue(picOrderCntType_);
    if (picOrderCntType_ == 0) nalUnit.ue(kLog2MaxPicOrderCntLsb - 4);
    if (picOrderCntType_ == 1) {
      const uint32_t cycle = 1 + below(4);
      nalUnit.flag(!hasDeltaPicOrderCnt_).se(-4).se(1).ue(cycle);
      for (uint32_t i = 0; i < cycle; ++i) nalUnit.se(8 + below(6));
    }
    nalUnit.ue(maxNumRefFrames_).flag(allowsGaps_).ue(kMacroblocks.width - 1).ue(kMacroblocks.height - 1);
    nalUnit.flag(true).flag(true).flag(true);
    for (int edge = 0; edge < 4; ++edge) nalUnit.ue(below(4));
    return nalUnit.flag(false).finish();
  }

  Bytes pps() const {
    NalWriter nalUnit(kNalPps, true);
    nalUnit.ue(ppsId_).ue(spsId_).flag(false).flag(hasBottomFieldPicOrder_).ue(0).ue(0).ue(0);
    nalUnit.flag(weightedBipredIdc_ == 1).bits(2, weightedBipredIdc_).se(0).se(0).se(0);
    return nalUnit.bits(3, 0).finish();
  }

  // Writes a reference, and then pictures that are output before it, or after it with pic_order_cnt_type 2.
  void writeGroup() {
    // FFmpeg fills a gap wrongly if it follows a picture that is not a reference, and gets order counts wrong
    // if frame_num wraps within it.
    const bool mayWrap = picOrderCntType_ != 0 && (frameNum_ == 0 || frameNum_ + 2 >= 1U << log2MaxFrameNum_);
    if (allowsGaps_ && latestIsReference_ && !mayWrap && oneIn(3)) {
      for (uint32_t left = 1 + below(2); left > 0; --left) store({frameNum_, -1, false});
    }
    const uint32_t between = below(picOrderCntType_ == 0 ? 4 : 2);
    const uint32_t start = std::exchange(picOrderCnt_, picOrderCnt_ + 4 * (between + 1));
    if (writePicture({oneIn(12) ? kSliceI : kSliceP, true, false, picOrderCnt_})) return;
    // FFmpeg does not reset order counts after MMCO 5, and B pictures depend on them.
    const uint32_t type = allowsGaps_ || hadMmco5_ ? kSliceP : kSliceB;
    if (between == 3) writePicture({type, true, false, start + 8});
    for (uint32_t i = 1; i <= between; ++i) {
      if (between < 3 || i != 2) writePicture({type, false, false, start + 4 * i});
    }
  }

  void store(const DpbEntry& entry) {
    if (dpb_.size() == maxNumRefFrames_) dpb_.erase(std::ranges::find(dpb_, -1, &DpbEntry::longTerm));
    dpb_.push_back(entry);
    frameNum_ = (entry.frameNum + 1) % (1U << log2MaxFrameNum_);
  }

  void unmark(size_t index, std::vector<uint32_t>& codes) {
    const DpbEntry& entry = dpb_[index];
    codes.push_back(entry.longTerm < 0 ? kMmcoUnmarkShortTerm : kMmcoUnmarkLongTerm);
    codes.push_back(entry.longTerm < 0 ? ageOf(entry) - 1 : entry.longTerm);
    dpb_.erase(dpb_.begin() + static_cast<ptrdiff_t>(index));
  }

  int takeLongTermIndex() {
    const int index = static_cast<int>(below(longTermLimit_));
    std::erase_if(dpb_, [=](const DpbEntry& entry) { return entry.longTerm == index; });
    return index;
  }

  // Applies some random MMCOs to the DPB, and returns their syntax elements.
  std::vector<uint32_t> markingFor(DpbEntry& current) {
    std::vector<uint32_t> codes;
    for (size_t i = dpb_.size(); i-- > 0;) {
      const bool isAboutToWrap = dpb_[i].longTerm < 0 && ageOf(dpb_[i]) + 6 >= 1U << log2MaxFrameNum_;
      if (isAboutToWrap || oneIn(4 * maxNumRefFrames_)) unmark(i, codes);
    }
    if (oneIn(6)) {
      longTermLimit_ = below(maxNumRefFrames_);
      std::erase_if(
          dpb_, [this](const DpbEntry& entry) { return entry.longTerm >= static_cast<int>(longTermLimit_); });
      codes.insert(codes.end(), {kMmcoSetMaxLongTermIdx, longTermLimit_});
    }
    if (longTermLimit_ > 0 && !dpb_.empty() && dpb_.back().longTerm < 0 && dpb_.back().exists && oneIn(4)) {
      const int index = takeLongTermIndex();
      codes.insert(codes.end(), {kMmcoShortToLongTerm, ageOf(dpb_.back()) - 1, static_cast<uint32_t>(index)});
      dpb_.back().longTerm = index;
    } else if (longTermLimit_ > 0 && oneIn(6)) {
      if (dpb_.size() == maxNumRefFrames_) unmark(below(dpb_.size()), codes);
      current.longTerm = takeLongTermIndex();
      codes.insert(codes.end(), {kMmcoCurrentToLongTerm, static_cast<uint32_t>(current.longTerm)});
    }
    if (!codes.empty() && dpb_.size() == maxNumRefFrames_) unmark(below(dpb_.size()), codes);
    return codes;
  }

  // Returns the initial list of a P slice: short-term references from the latest, and then long-term ones by
  // index.
  std::vector<DpbEntry> referenceList() const {
    std::vector<DpbEntry> list = dpb_;
    std::ranges::sort(list, {},
                      [this](const DpbEntry& entry) { return std::pair(entry.longTerm, ageOf(entry)); });
    return list;
  }

  void writeLists(NalWriter& nalUnit, uint32_t listCount, const std::vector<DpbEntry>& list,
                  uint32_t frameNum) {
    if (listCount == 2) nalUnit.flag(true);
    nalUnit.flag(true);
    for (uint32_t i = 0; i < listCount; ++i) nalUnit.ue(list.size() - 1);
    for (uint32_t i = 0; i < listCount; ++i) {
      const bool changes = !allowsGaps_ && oneIn(3);
      nalUnit.flag(changes);
      const DpbEntry& first = list[below(list.size())];
      if (changes && first.longTerm >= 0) nalUnit.ue(2).ue(first.longTerm).ue(3);
      if (changes && first.longTerm < 0)
        nalUnit.ue(0).ue((frameNum - first.frameNum) % (1U << log2MaxFrameNum_) - 1).ue(3);
    }
    if (weightedBipredIdc_ != 1) return;
    nalUnit.ue(5).ue(4);
    for (size_t i = 0; i < 2 * list.size() * listCount; ++i) {
      const bool isGiven = oneIn(2);
      nalUnit.flag(isGiven);
      for (size_t plane = 0; isGiven && plane <= i % 2; ++plane)
        nalUnit.se(12 + below(20)).se(int64_t{below(20)} - 10);
    }
  }

  void writeMacroblock(NalWriter& nalUnit, uint32_t type, const std::vector<DpbEntry>& list) {
    if (type != kSliceI) nalUnit.ue(0);
    const uint32_t first = type != kSliceI ? below(list.size()) : 0;
    if (type == kSliceI || !list[first].exists || oneIn(4)) {
      nalUnit.ue(type == kSliceI ? 25 : type == kSliceP ? 30 : 48).align();
      for (int i = 0; i < 384; ++i) nalUnit.bits(8, 1 + below(255));
      return;
    }
    const uint32_t lists = type == kSliceP ? 0 : 1 + below(3);
    nalUnit.ue(lists);
    for (uint32_t i = 0; i < (lists == 3 ? 2 : 1); ++i) {
      const uint32_t index = i == 0 ? first : below(list.size());
      if (list.size() == 2) nalUnit.flag(index == 0);
      if (list.size() > 2) nalUnit.ue(index);
    }
    // The macroblock has no motion and no residual.
    nalUnit.bits(lists == 3 ? 5 : 3, 31);
  }

  void writePicOrderCnt(NalWriter& nalUnit, const PicturePlan& plan) const {
    if (picOrderCntType_ == 0) nalUnit.bits(kLog2MaxPicOrderCntLsb, plan.picOrderCnt);
    if (picOrderCntType_ == 1 && hasDeltaPicOrderCnt_)
      nalUnit.se(plan.isIdr ? 0 : std::ssize(clip_.samples) % 2);
    if (hasBottomFieldPicOrder_ && (picOrderCntType_ == 0 || (picOrderCntType_ == 1 && hasDeltaPicOrderCnt_)))
      nalUnit.se(1);
  }

  static void writeMarking(NalWriter& nalUnit, const std::vector<uint32_t>& codes) {
    nalUnit.flag(!codes.empty());
    for (const uint32_t code : codes) nalUnit.ue(code);
    if (!codes.empty()) nalUnit.ue(0);
  }

  // Returns true if the picture has MMCO 5.
  bool writePicture(const PicturePlan& plan) {
    const std::vector<DpbEntry> list = referenceList();
    const uint32_t frameNum = frameNum_;
    DpbEntry current{frameNum, plan.isIdr && maxNumRefFrames_ > 1 && oneIn(3) ? 0 : -1};
    const bool hasMmco5 = !plan.isIdr && plan.picOrderCnt == picOrderCnt_ && oneIn(30);
    std::vector<uint32_t> codes = {kMmcoReset};
    if (plan.isIdr || hasMmco5) {
      dpb_.clear();
      longTermLimit_ = current.longTerm + 1;
      picOrderCnt_ = current.frameNum = 0;
      hadMmco5_ = hasMmco5;
    } else if (plan.isReference) {
      codes = markingFor(current);
    }
    if (plan.isReference) store(current);
    latestIsReference_ = plan.isReference;

    Bytes sample;
    for (uint32_t next = 0; next < kMacroblocks.width * kMacroblocks.height;) {
      NalWriter nalUnit(plan.isIdr ? kNalIdrSlice : kNalSlice, plan.isReference);
      nalUnit.ue(next).ue(plan.type).ue(ppsId_).bits(log2MaxFrameNum_, frameNum);
      if (plan.isIdr) nalUnit.ue(clip_.samples.size());
      writePicOrderCnt(nalUnit, plan);
      if (plan.type != kSliceI) writeLists(nalUnit, plan.type == kSliceB ? 2 : 1, list, frameNum);
      if (plan.isIdr) nalUnit.flag(false).flag(current.longTerm == 0);
      if (plan.isReference && !plan.isIdr) writeMarking(nalUnit, codes);
      nalUnit.se(0);
      do {
        writeMacroblock(nalUnit, plan.type, list);
      } while (++next < kMacroblocks.width * kMacroblocks.height && !oneIn(8));
      appendNalUnit(sample, nalUnit.finish(), 4);
    }
    clip_.samples.push_back({sample, std::ssize(clip_.samples)});
    return hasMmco5;
  }

  std::mt19937 random_;
  uint32_t picOrderCntType_;
  bool allowsGaps_;
  uint32_t maxNumRefFrames_ = oneIn(6) ? 16 : 1 + below(6);
  // Sixteen bits of zeros need an emulation prevention byte now and then.
  uint32_t log2MaxFrameNum_ = oneIn(4) ? 16 : maxNumRefFrames_ > 6 ? 5 : 4;
  uint32_t spsId_ = below(32);
  uint32_t ppsId_ = below(256);
  uint32_t weightedBipredIdc_ = below(3);
  bool hasDeltaPicOrderCnt_ = oneIn(2);
  bool hasBottomFieldPicOrder_ = oneIn(2);

  reference::CodedClip clip_;
  std::vector<DpbEntry> dpb_;
  uint32_t longTermLimit_ = 0;
  uint32_t frameNum_ = 0;     // for the next picture
  uint32_t picOrderCnt_ = 0;  // the order count of the latest group's first picture
  bool hadMmco5_ = false;
  bool latestIsReference_ = true;
};

}  // namespace

reference::CodedClip syntheticStream(uint32_t seed, uint32_t pictures) {
  return StreamWriter(seed).write(pictures);
}

}  // namespace pxc::test
