#include "media/damage_locator.h"

#include <algorithm>
#include <utility>

namespace pxc::media {
namespace {

// A checksum is verified at the end of what it covers, so the packets since its start must be remembered.
constexpr size_t kMaxRecentPackets = 4096;
constexpr size_t kMaxHeldDamage = 64;

}  // namespace

void DamageLocator::add(Damage damage) {
  if (!damage.bytes) return release(std::move(damage));
  held_.push_back(std::move(damage));
  if (held_.size() > kMaxHeldDamage) finish();
}

bool DamageLocator::followsLatestPacket(uint64_t offset) const {
  return !recent_.empty() && std::ranges::any_of(held_, [&](const Damage& damage) {
    return damage.bytes->from >= recent_.back().offset && damage.bytes->from <= offset;
  });
}

void DamageLocator::addPacket(int64_t offset, int64_t microseconds) {
  const uint64_t previous = recent_.empty() ? 0 : recent_.back().offset;
  recent_.push_back({offset >= 0 ? offset : previous, microseconds});
  if (recent_.size() > kMaxRecentPackets) recent_.pop_front();
  for (; !held_.empty() && held_.front().bytes->to <= recent_.back().offset; held_.pop_front())
    release(held_.front());
}

void DamageLocator::finish() {
  for (const Damage& damage : std::exchange(held_, {})) release(damage);
}

void DamageLocator::release(Damage damage) const {
  if (!damage.microseconds && !recent_.empty()) {
    const auto firstFrom = [this](uint64_t offset) {
      return std::ranges::find_if(
          recent_, [offset](const PacketPosition& position) { return position.offset >= offset; });
    };
    const auto before = damage.bytes ? firstFrom(damage.bytes->from) : recent_.end();
    const auto after = damage.bytes ? firstFrom(damage.bytes->to) : recent_.end();
    const int64_t from = (before == recent_.begin() ? before : before - 1)->microseconds;
    damage.microseconds = {from, std::max(from, (after == recent_.end() ? after - 1 : after)->microseconds)};
  }
  if (handler_) handler_(damage);
}

}  // namespace pxc::media
