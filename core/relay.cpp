#include "core/relay.h"

#include <sched.h>

#include <algorithm>
#include <cstring>

#include "core/secret.h"

namespace pxc {

size_t usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

size_t Relay::slotCount() { return std::clamp<size_t>(usableCores() - 1, 2, 12); }

Relay::Relay(Staging slots, const Piece& piece, uint64_t partSize) : piece_(piece), partSize_(partSize) {
  // A part starts as far into a block as it is in its message, so that whole blocks are aligned.
  const uint64_t skip = piece.position % kAesBlockSize;
  const uint64_t count = std::min(slots.host.size() / kSlotSize, divideUp(piece.size, partSize));
  for (uint64_t at = skip; slots_.size() < count; at += kSlotSize) {
    Slot& slot = slots_.emplace_back();
    slot.host = slots.host.subspan(at, partSize + kAesBlockSize);
    slot.device = slots.device + at;
  }
  try {
    for (size_t number = 0; number < count; ++number)
      threads_.emplace_back([this, number] { serve(number); });
  } catch (...) {
    stop();
    throw;
  }
}

Relay::~Relay() { stop(); }

void Relay::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  for (Slot& slot : slots_) slot.changed.notify_all();
  threads_.clear();
}

Memory Relay::take(uint64_t part) {
  Slot& slot = slots_[part % slots_.size()];
  std::unique_lock lock(mutex_);
  slot.changed.wait(lock, [&] { return slot.filled; });
  return slot.device;
}

void Relay::giveBack(uint64_t part, uint64_t written) {
  Slot& slot = slots_[part % slots_.size()];
  {
    const std::lock_guard lock(mutex_);
    slot.filled = false;
    slot.written = written;
  }
  slot.changed.notify_all();
}

void Relay::serve(size_t number) {
  Slot& slot = slots_[number];
  for (uint64_t at = number * partSize_; at < piece_.size; at += slots_.size() * partSize_) {
    if (piece_.input.kind == MemoryKind::Host)
      std::memcpy(slot.host.data(), (piece_.input + at).pointer(), std::min(partSize_, piece_.size - at));
    std::unique_lock lock(mutex_);
    slot.filled = true;
    slot.changed.notify_all();
    slot.changed.wait(lock, [&] { return !slot.filled || stopping_; });
    if (slot.filled) break;
    const uint64_t written = slot.written;
    lock.unlock();
    if (piece_.output.kind == MemoryKind::Host)
      std::memcpy((piece_.output + at).pointer(), slot.host.data(), written);
  }
  wipe(slot.host);
}

}  // namespace pxc
