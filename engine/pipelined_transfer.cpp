#include "engine/pipelined_transfer.h"

#include <algorithm>
#include <cstring>

#include "base/parallel.h"
#include "base/secret.h"
#include "base/streaming_copy.h"

namespace pxc {
namespace {

// The part size on worker queues. Two such parts stay in a core's cache. On an H100's host, 256 and 512 KiB
// gave 19 and 18 GB/s, and 1 MiB gave 33. Parts that run in order are larger, since each waits for the last.
constexpr uint64_t kWorkerQueuePart = kMiB;
static_assert(kWorkerQueuePart >= kMaxSectorSize);

bool partsAreIndependent(const Cipher& cipher) { return !cipher.authenticated && cipher.mode != Mode::Cbc; }

size_t workersFor(Staging slots) { return slots.host.size() / (2 * PipelinedTransfer::kSlotSize); }

}  // namespace

uint64_t PipelinedTransfer::stagingSize() { return 2 * maxWorkers() * kSlotSize; }

PipelinedTransfer::PipelinedTransfer(Backend& backend, Staging slots, const Work& work, const Piece& piece)
    : backend_(backend),
      slots_(slots),
      work_(work),
      piece_(piece),
      workerQueues_(
          backend.workerQueues(partsAreIndependent(work.cipher) ? workersFor(slots) : 0, work.stream)),
      partSize_(backend.maxPartSize(work, workerQueues_.empty() ? kMaxPart : kWorkerQueuePart)),
      partCount_(divideUp(piece.size, partSize_)),
      usedOfSlot_(2 * workersFor(slots)) {
  work_.wait = workerQueues_.empty() || work.givesVerdict();
  // The caller's stream has been waited for, and its handle may name a different stream on another thread.
  work_.stream = nullptr;
}

Piece PipelinedTransfer::run() {
  const size_t workers = std::min<uint64_t>(workersFor(slots_), partCount_);
  Workers().run(workers, workers, {[this](size_t worker, size_t /*number*/) { serve(worker); }});
  return last_;
}

void PipelinedTransfer::serve(size_t worker) {
  Backend* queue = workerQueues_.empty() ? nullptr : workerQueues_[worker].get();
  const auto wipeSlots = [&] {
    for (const size_t slot : {2 * worker, 2 * worker + 1})
      wipe(slots_.host.subspan(slot * kSlotSize, usedOfSlot_[slot]));
  };
  try {
    transferParts(queue, 2 * worker);
  } catch (...) {
    nextPart_ = partCount_;
    {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    turnChanged_.notify_all();
    if (queue != nullptr) bestEffort([&] { queue->wait(); });
    wipeSlots();
    throw;
  }
  wipeSlots();
}

void PipelinedTransfer::transferParts(Backend* queue, uint64_t firstSlot) {
  std::optional<Part> running;
  for (uint64_t turn = 0; turn == 0 || running; ++turn) {
    std::optional<Part> next = fillNext(firstSlot + turn % 2);
    if (queue != nullptr) {
      queue->wait();
      if (next) queue->run(work_, {&next->piece, 1});
    } else if (next) {
      runInOrder(*next);
    }
    if (running) deliver(*running);
    running = next;
  }
}

std::optional<PipelinedTransfer::Part> PipelinedTransfer::fillNext(uint64_t slot) {
  const uint64_t number = nextPart_++;
  if (number >= partCount_) return std::nullopt;
  // A part starts as far into a block as it is in its message, so that whole blocks are aligned.
  const uint64_t at = slot * kSlotSize + piece_.position % kAesBlockSize;
  Part part{piece_.part(number * partSize_, partSize_), number, &slots_.host[at]};
  usedOfSlot_[slot] = std::max(usedOfSlot_[slot], part.piece.size + 2 * kAesBlockSize);
  if (piece_.input.kind == MemoryKind::Host) {
    std::memcpy(part.slot, part.piece.input.pointer(), part.piece.size);
    part.piece.input = slots_.device + at;
  }
  if (piece_.output.kind == MemoryKind::Host) part.piece.output = slots_.device + at;
  return part;
}

void PipelinedTransfer::runInOrder(Part& part) {
  {
    std::unique_lock lock(mutex_);
    turnChanged_.wait(lock, [&] { return turn_ == part.number || failure_; });
    if (failure_) std::rethrow_exception(failure_);
    backend_.run(work_, {&part.piece, 1});
    ++turn_;
  }
  turnChanged_.notify_all();
}

void PipelinedTransfer::deliver(const Part& part) {
  if (part.number + 1 == partCount_) last_ = part.piece;
  if (piece_.output.kind != MemoryKind::Host || work_.withholds(part.piece)) return;
  streamingCopy((piece_.output + part.number * partSize_).pointer(),
                {part.slot, work_.writtenBy(part.piece)});
}

}  // namespace pxc
