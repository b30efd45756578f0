// Numbers distinct values from 0, in order of first appearance. A frame may have a million, for which
// std::unordered_map takes several times as long.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace pxc::frames {

template <size_t Words>
class Numbering {
 public:
  using Value = std::array<uint32_t, Words>;

  uint32_t numberOf(const Value& value) {
    if (2 * values_.size() >= slots_.size()) grow();
    uint32_t& slot = slotOf(value);
    if (slot == kEmpty) {
      slot = static_cast<uint32_t>(values_.size());
      values_.push_back(value);
    }
    return slot;
  }

  const std::vector<Value>& values() const { return values_; }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  uint32_t& slotOf(const Value& value) {
    uint64_t hash = 0;
    for (const uint32_t word : value) hash = (hash + word) * 0x9e3779b97f4a7c15;
    const size_t mask = slots_.size() - 1;
    size_t place = hash >> 40 & mask;
    while (slots_[place] != kEmpty && values_[slots_[place]] != value) place = (place + 1) & mask;
    return slots_[place];
  }

  void grow() {
    slots_.assign(slots_.empty() ? 256 : 4 * slots_.size(), kEmpty);
    for (uint32_t number = 0; number < values_.size(); ++number) slotOf(values_[number]) = number;
  }

  std::vector<Value> values_;
  std::vector<uint32_t> slots_;
};

}  // namespace pxc::frames
