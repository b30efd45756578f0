// Finds the time of damage from the video packets around it.
#pragma once

#include <deque>
#include <vector>

#include "media/damage.h"

namespace pxc::media {

class DamageLocator {
 public:
  explicit DamageLocator(DamageHandler handler) : handler_(std::move(handler)) {}

  // Damage whose bytes are known is held until a packet after them has come.
  void add(Damage damage);
  // Returns whether held damage begins between the latest packet and that offset.
  bool followsLatestPacket(uint64_t offset) const;
  // `offset` is negative if unknown.
  void addPacket(int64_t offset, int64_t microseconds);
  void finish();

 private:
  struct PacketPosition {
    uint64_t offset;
    int64_t microseconds;
  };

  void release(Damage damage) const;

  DamageHandler handler_;
  std::deque<PacketPosition> recent_;
  std::deque<Damage> held_;
};

}  // namespace pxc::media
