// One step's way through a backend. It uses the backend's kernel for chunks where that takes the run, and
// otherwise its ordinary cipher and a scratch buffer.
#pragma once

#include <mutex>

#include "age/engine/steps.h"
#include "engine/runner.h"

namespace pxc::age {

// A backend, and the lock that its users take.
struct SharedBackend {
  Backend& backend;
  std::recursive_mutex& mutex;

  // Returns a key that takes the lock when it is destroyed.
  std::shared_ptr<const Key> hold(std::unique_ptr<Key> key) const;
};

// One thread at a time uses a slot, and need not hold the lock. Destroy it with the lock held.
class Slot : public NonCopyable {
 public:
  explicit Slot(SharedBackend shared);

  MutableBytes sealed() { return kernel_ ? kernel_->sealed() : MutableBytes(unpinned_); }
  // Whether the latest run was of the call that now has the slot.
  bool isInUse() const { return isInUse_; }
  // These three are ChunkSlot's. Call `wait` before `sealed` is used again.
  void open(ChunkRun run);
  void seal(ChunkRun run);
  std::optional<uint64_t> wait();
  // Ends a call's use, and wipes the plaintext that has passed through the scratch buffer.
  void release();
  // Throws PXC_ERROR_DEVICE unless the kernel for chunks agrees with the ordinary cipher, which has its own
  // test.
  void selfTest();

 private:
  Backend& backend() const { return own_ ? *own_ : shared_.backend; }
  std::unique_lock<std::recursive_mutex> lock() const;
  bool queues(ChunkRun& run);
  Memory scratchFor(const ChunkRun& run);
  std::vector<Piece> runCipher(const ChunkRun& run, Direction direction);
  void sealThroughScratch(const ChunkRun& run);

  SharedBackend shared_;
  std::unique_ptr<Backend> own_;  // on the CPU, a backend for each slot lets all cores work
  std::unique_ptr<ChunkSlot> kernel_;
  Bytes unpinned_;
  std::optional<Scratch> scratch_;
  uint64_t usedScratch_ = 0;
  bool isInUse_ = false;
  bool hasFollowed_ = false;
  bool isQueued_ = false;
  std::optional<uint64_t> failedChunk_;
};

}  // namespace pxc::age
