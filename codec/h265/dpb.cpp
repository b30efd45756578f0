#include "codec/h265/dpb.h"

namespace pxc::h265 {
namespace {

std::vector<uint32_t>& listFor(SetEntry::Kind kind, CurrentSets& sets) {
  if (kind == SetEntry::Kind::LongTerm) return sets.ltCurr;
  return kind == SetEntry::Kind::Before ? sets.stCurrBefore : sets.stCurrAfter;
}

bool usesSlot(const CodedPicture& picture, uint32_t slot) {
  return std::ranges::count(picture.references, slot, &Reference::slot) > 0;
}

}  // namespace

std::optional<Dpb::Stored> Dpb::find(const SetEntry& entry) const {
  const bool isLongTerm = entry.kind == SetEntry::Kind::LongTerm;
  for (Stored stored : stored_) {
    const auto difference = static_cast<uint32_t>(stored.reference.picOrderCnt ^ entry.picOrderCnt);
    if ((difference & entry.knownBits) != 0 || (stored.reference.isLongTerm && !isLongTerm)) continue;
    stored.reference.isLongTerm = isLongTerm;
    return stored;
  }
  return std::nullopt;
}

// The buffer holds at least the previous picture, since decoding begins with one that has no references.
Dpb::Stored Dpb::standInFor(const SetEntry& entry) const {
  const Stored nearest = std::ranges::min(stored_, {}, [&](const Stored& stored) {
    return std::pair(stored.isLost, std::abs(int64_t{stored.reference.picOrderCnt} - entry.picOrderCnt));
  });
  return {{nearest.reference.slot, entry.picOrderCnt, entry.kind == SetEntry::Kind::LongTerm}, true};
}

bool Dpb::add(CodedPicture& picture, std::span<const SetEntry> set) {
  bool followsLoss = false;
  std::vector<Stored> kept;
  for (const SetEntry& entry : set) {
    const bool isUsed = entry.isUsed && !picture.isIrap;
    const std::optional<Stored> found = find(entry);
    if (!found && !isUsed) continue;
    followsLoss = followsLoss || !found;
    kept.push_back(found ? *found : standInFor(entry));
    if (isUsed) listFor(entry.kind, picture.current).push_back(kept.back().reference.slot);
  }
  // A shared slot is described as the picture that it really holds.
  std::ranges::stable_sort(kept, {}, &Stored::isLost);
  for (const Stored& stored : kept) {
    if (!usesSlot(picture, stored.reference.slot)) picture.references.push_back(stored.reference);
  }
  if (picture.references.size() >= picture.sps->slotCount())
    fail(PXC_ERROR_UNSUPPORTED, "the video keeps more reference pictures than its parameter sets say");
  while (usesSlot(picture, picture.asReference.slot)) ++picture.asReference.slot;
  kept.push_back({picture.asReference});
  stored_ = std::move(kept);
  return followsLoss;
}

}  // namespace pxc::h265
