// Moves a long message between host memory and the device in parts. Each of several threads fills one pinned
// slot while the device works on its other, because one thread copies far more slowly than the bus.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "engine/backend.h"

namespace pxc {

class PipelinedTransfer : public NonCopyable {
 public:
  static constexpr uint64_t kMaxPart = 4 * kMiB;
  // A slot has extra room to align a part, and to pad it.
  static constexpr uint64_t kSlotSize = kMaxPart + 256;
  static uint64_t stagingSize();

  // Whichever of the piece's input and output is in host memory goes through the slots. The device must be
  // able to access the associated data, and the piece must have a stream state.
  PipelinedTransfer(Backend& backend, Staging slots, const Work& work, const Piece& piece);

  // Returns the last part, which has the results. Leaves the slots wiped.
  Piece run();

 private:
  struct Part {
    Piece piece;
    uint64_t number;
    uint8_t* slot;
  };

  void serve(size_t worker);
  void transferParts(Backend* queue, uint64_t firstSlot);
  std::optional<Part> fillNext(uint64_t slot);
  void runInOrder(Part& part);
  void deliver(const Part& part);

  Backend& backend_;
  Staging slots_;
  Work work_;
  const Piece& piece_;
  Piece last_;
  WorkerQueues workerQueues_;  // none if the parts must run in order
  uint64_t partSize_;
  uint64_t partCount_;
  std::vector<uint64_t> usedOfSlot_;
  std::atomic<uint64_t> nextPart_ = 0;

  std::mutex mutex_;
  std::condition_variable turnChanged_;
  uint64_t turn_ = 0;
  std::exception_ptr failure_;
};

}  // namespace pxc
