#include "codec/h265/reference_sets.h"

namespace pxc::h265 {
namespace {

bool hasBit(uint32_t mask, size_t bit) { return (mask >> bit & 1) != 0; }

// Equations 7-61 and 7-62 give the entries in the order that this sort does.
ShortTermSet predictedSet(const CodedShortTermSet& coded, const ShortTermSet& source) {
  ShortTermSet set;
  for (size_t j = 0; j <= source.size(); ++j) {
    const int32_t delta = coded.deltaRps + (j < source.size() ? source[j].delta : 0);
    if (delta != 0 && hasBit(coded.useDeltaMask, j))
      set.push_back({delta, hasBit(coded.usedByCurrPicMask, j)});
  }
  std::ranges::sort(set, {},
                    [](const DeltaPoc& entry) { return std::pair(entry.delta > 0, std::abs(entry.delta)); });
  return set;
}

// A valid stream's order counts fit in 32 bits. Unsigned arithmetic lets an invalid stream's wrap safely.
void addLongTermEntries(std::vector<SetEntry>& entries, const Sps& sps, const SliceHeader& header,
                        uint32_t picOrderCnt) {
  const uint32_t maxLsb = 1U << sps.log2MaxPicOrderCntLsb();
  uint32_t cycle = 0;
  for (uint32_t i = 0; i < header.num_long_term_sps + header.num_long_term_pics; ++i) {
    const CodedLongTermPicture& coded = header.longTermPictures[i];
    const auto [lsb, isUsed] = i < header.num_long_term_sps
                                   ? sps.longTermCandidates.at(coded.lt_idx_sps)
                                   : LongTermCandidate{coded.poc_lsb_lt, coded.used_by_curr_pic_lt_flag != 0};
    cycle = coded.delta_poc_msb_cycle_lt + (i == header.num_long_term_sps ? 0 : cycle);
    const bool hasMsb = coded.delta_poc_msb_present_flag != 0;
    const uint32_t msb = picOrderCnt - header.slice_pic_order_cnt_lsb - cycle * maxLsb;
    entries.push_back({SetEntry::Kind::LongTerm, static_cast<int32_t>(msb + lsb),
                       hasMsb ? UINT32_MAX : maxLsb - 1, isUsed});
  }
}

}  // namespace

ShortTermSet shortTermSetOf(const CodedShortTermSet& coded, std::span<const ShortTermSet> earlier) {
  if (coded.deltaRps != 0) return predictedSet(coded, earlier[coded.refRpsIdx]);
  ShortTermSet set;
  int32_t distance = 0;
  for (uint32_t i = 0; i < coded.num_negative_pics + coded.num_positive_pics; ++i) {
    if (i == coded.num_negative_pics) distance = 0;
    distance += static_cast<int32_t>(coded.delta_poc_minus1[i]) + 1;
    set.push_back({i < coded.num_negative_pics ? -distance : distance, hasBit(coded.usedByCurrPicMask, i)});
  }
  return set;
}

std::vector<SetEntry> referenceSetOf(const Sps& sps, const SliceHeader& header, int32_t picOrderCnt) {
  const ShortTermSet set = header.short_term_ref_pic_set_sps_flag != 0
                               ? sps.shortTermSets.at(header.short_term_ref_pic_set_idx)
                               : shortTermSetOf(header.shortTermSet, sps.shortTermSets);
  std::vector<SetEntry> entries;
  for (const auto& [delta, isUsed] : set) {
    entries.push_back({delta < 0 ? SetEntry::Kind::Before : SetEntry::Kind::After,
                       static_cast<int32_t>(int64_t{picOrderCnt} + delta), UINT32_MAX, isUsed});
  }
  addLongTermEntries(entries, sps, header, picOrderCnt);
  if (entries.size() >= kMaxDpbSize ||
      std::ranges::count(entries, true, &SetEntry::isUsed) > kMaxCurrentReferences)
    fail(PXC_ERROR_FORMAT, "it has too many reference pictures");
  return entries;
}

}  // namespace pxc::h265
