#include "tests/support/video/h265_sets.h"

namespace pxc::test {
namespace {

using h265::DeltaPoc;
using h265::ShortTermSet;

constexpr uint32_t kVpsId = 2;
constexpr uint32_t kSpsId = 3;
constexpr size_t kMaxSetsInSps = 9;
// The SPS lists the first values of pic_order_cnt_lsb as long-term pictures, and all but the last as used.
constexpr uint32_t kCandidateBits = 3;
constexpr uint32_t kCandidateCount = 7;

bool isSameSet(const ShortTermSet& a, const ShortTermSet& b) {
  return std::ranges::equal(
      a, b, [](DeltaPoc x, DeltaPoc y) { return x.delta == y.delta && x.isUsed == y.isUsed; });
}

// Returns a deltaRps with which the source predicts the set, or 0.
int32_t deltaRpsFor(const ShortTermSet& set, const ShortTermSet& source) {
  for (int32_t shift = -8; shift <= 8 && !set.empty(); ++shift) {
    const auto isPredicted = [&](DeltaPoc entry) {
      return entry.delta == shift || std::ranges::count(source, entry.delta - shift, &DeltaPoc::delta) > 0;
    };
    if (shift != 0 && std::ranges::all_of(set, isPredicted)) return shift;
  }
  return 0;
}

void writePredictedSet(NalWriter& out, const ShortTermSet& set, ShortTermSet source, int32_t deltaRps) {
  out.flag(deltaRps < 0).ue(std::abs(deltaRps) - 1);
  source.push_back({0, false});
  for (const DeltaPoc& from : source) {
    const auto found = std::ranges::find(set, from.delta + deltaRps, &DeltaPoc::delta);
    const bool isUsed = found != set.end() && found->isUsed;
    out.flag(isUsed);
    if (!isUsed) out.flag(found != set.end());
  }
}

// A set in the SPS can be predicted only from the one before it.
void writeShortTermSet(NalWriter& out, const ShortTermSet& set, std::span<const ShortTermSet> earlier,
                       bool isInSlice) {
  for (size_t back = 0; back < earlier.size() && (isInSlice || back == 0); ++back) {
    const ShortTermSet& source = earlier[earlier.size() - 1 - back];
    const int32_t deltaRps = deltaRpsFor(set, source);
    if (deltaRps == 0) continue;
    out.flag(true);
    if (isInSlice) out.ue(back);
    return writePredictedSet(out, set, source, deltaRps);
  }
  if (!earlier.empty()) out.flag(false);
  const auto negatives = std::ranges::count_if(set, [](DeltaPoc entry) { return entry.delta < 0; });
  out.ue(negatives).ue(set.size() - negatives);
  for (ptrdiff_t i = 0; i < std::ssize(set); ++i)
    out.ue(std::abs(set[i].delta - (i == 0 || i == negatives ? 0 : set[i - 1].delta)) - 1)
        .flag(set[i].isUsed);
}

Bytes spsOf(const SyntheticSets& sets) {
  NalWriter sps = h265NalUnit(h265::kNalSps);
  sps.bits(4, kVpsId).bits(3, 1).flag(true);
  writeProfileTierLevel(sps, sets.bitDepth == 8 ? 1 : 2, 1);
  sps.ue(kSpsId)
      .ue(1)
      .ue(uint64_t{kSyntheticCtbSide} * sets.sizeInCtbs.width)
      .ue(uint64_t{kSyntheticCtbSide} * sets.sizeInCtbs.height)
      .flag(false);
  sps.ue(sets.bitDepth - 8).ue(sets.bitDepth - 8).ue(sets.lsbBits - 4);
  sps.flag(false).ue(kMaxPlannedReferences + 1).ue(1).ue(0);
  // These are the block sizes, and then no scaling lists, AMP or SAO.
  sps.ue(1).ue(0).ue(0).ue(2).ue(1).ue(2).bits(3, 0);
  sps.flag(true).bits(4, kSyntheticPcmBits - 1).bits(4, kSyntheticPcmBits - 1).ue(1).ue(0).flag(true);
  sps.ue(sets.shortTermSets.size());
  for (size_t i = 0; i < sets.shortTermSets.size(); ++i)
    writeShortTermSet(sps, sets.shortTermSets[i], std::span(sets.shortTermSets).first(i), false);
  sps.flag(true).ue(kCandidateCount);
  for (uint32_t lsb = 0; lsb < kCandidateCount; ++lsb)
    sps.bits(sets.lsbBits, lsb).flag(lsb + 1 < kCandidateCount);
  return sps.bits(4, 0).finish();
}

// Dependent slice segments are on, and deblocking is off.
Bytes ppsOf(const SyntheticSets& sets) {
  NalWriter pps = h265NalUnit(h265::kNalPps);
  pps.ue(SyntheticSets::kPpsId).ue(kSpsId).flag(true).flag(sets.hasOutputFlags).bits(3, sets.extraHeaderBits);
  pps.bits(2, 0).ue(1).ue(2).se(0).bits(3, 0).se(0).se(0).bits(4, 0).flag(sets.hasTiles).flag(false);
  if (sets.hasTiles) {
    pps.ue(1).ue(1).flag(sets.hasUniformTiles);
    if (!sets.hasUniformTiles) pps.ue(sets.tileCorner().x - 1).ue(sets.tileCorner().y - 1);
    pps.flag(sets.hasUniformTiles);
  }
  return pps.bits(6, 0b010100).ue(sets.hasTiles ? 1 : 0).bits(2, 0).finish();
}

}  // namespace

SyntheticSets::SyntheticSets(uint32_t seed, uint32_t pictureCount)
    : hasTiles(seed % 4 == 3),
      hasUniformTiles(seed % 8 == 3),
      hasOutputFlags(seed % 3 == 1),
      extraHeaderBits(seed % 3),
      bitDepth(seed % 5 == 2 ? 10 : 8),
      lsbBits(4 + seed % 2 * 3),
      sizeInCtbs{hasTiles ? 33U : 9U, 9},
      pictures(planPictures(seed, pictureCount, 1U << lsbBits)) {
  for (const PlannedPicture& picture : pictures) {
    if (shortTermSets.size() < seed % (kMaxSetsInSps + 1) &&
        std::ranges::none_of(shortTermSets, std::bind_front(isSameSet, picture.shortTerm)))
      shortTermSets.push_back(picture.shortTerm);
  }
}

Bytes SyntheticSets::config() const {
  return h265::serialiseConfig({4, {h265Vps(kVpsId, 1), spsOf(*this), ppsOf(*this)}});
}

void SyntheticSets::writeReferences(NalWriter& out, const PlannedPicture& picture) const {
  const auto lsbOf = [&](int32_t count) { return static_cast<uint32_t>(count) % (1U << lsbBits); };
  out.bits(lsbBits, lsbOf(picture.picOrderCnt));
  const auto inSps = std::ranges::find_if(shortTermSets, std::bind_front(isSameSet, picture.shortTerm));
  out.flag(inSps != shortTermSets.end());
  if (inSps != shortTermSets.end()) {
    out.bits(static_cast<uint32_t>(std::bit_width(shortTermSets.size() - 1)), inSps - shortTermSets.begin());
  } else {
    writeShortTermSet(out, picture.shortTerm, shortTermSets, true);
  }

  // The first group is named by its place in the SPS.
  std::array<std::vector<PlannedLongTerm>, 2> groups;
  for (const PlannedLongTerm& entry : picture.longTerm) {
    const uint32_t lsb = lsbOf(entry.picOrderCnt);
    groups.at(lsb < kCandidateCount && entry.isUsed == (lsb + 1 < kCandidateCount) ? 0 : 1).push_back(entry);
  }
  out.ue(groups[0].size()).ue(groups[1].size());
  for (const std::vector<PlannedLongTerm>& group : groups) {
    int32_t cycle = 0;
    for (const auto& [count, isUsed, needsMsb] : group) {
      if (&group == groups.data()) {
        out.bits(kCandidateBits, lsbOf(count));
      } else {
        out.bits(lsbBits, lsbOf(count)).flag(isUsed);
      }
      out.flag(needsMsb);
      const int32_t back = (picture.picOrderCnt >> lsbBits) - (count >> lsbBits);
      if (needsMsb) out.ue(back - std::exchange(cycle, back));
    }
  }
}

}  // namespace pxc::test
