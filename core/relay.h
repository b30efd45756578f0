// Carries a long message between host memory and the device in parts. Threads fill and empty pinned slots
// while the device works on another, because one thread copies far more slowly than the bus.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "core/backend.h"

namespace pxc {

size_t usableCores();

class Relay : public Pinned {
 public:
  static constexpr uint64_t kLargestPart = 8 * kMiB;
  // With room to align a part, and to pad it.
  static constexpr uint64_t kSlotSize = kLargestPart + 256;

  // As many slots as this machine has threads to serve.
  static size_t slotCount();

  // Of the piece's input and output, it carries those that are in host memory.
  Relay(Staging slots, const Piece& piece, uint64_t partSize);
  // Waits for the parts that have been given back, and wipes the slots.
  ~Relay() override;

  // In order. Waits until the part is in its slot.
  Memory take(uint64_t part);
  // That many of its bytes go to the output.
  void giveBack(uint64_t part, uint64_t written);

 private:
  struct Slot {
    MutableBytes host;
    Memory device;
    std::condition_variable changed{};
    bool filled = false;
    uint64_t written = 0;
  };

  void serve(size_t number);
  void stop();

  const Piece& piece_;
  uint64_t partSize_;
  std::mutex mutex_;
  bool stopping_ = false;
  std::deque<Slot> slots_;
  std::vector<std::jthread> threads_;
};

}  // namespace pxc
