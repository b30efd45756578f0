// Each worker reads a batch, transforms it into a slot of a ring, and goes on to the next without waiting for
// the writer. Workers take turns to read a stream, and read a regular file all at once.
#include "age/host/pipeline.h"

#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "age/payload.h"
#include "base/parallel.h"

namespace pxc::age {
namespace {

class Pipeline : public NonCopyable {
 public:
  Pipeline(const PipelineInput& input, size_t inputChunkSize, const std::function<void(Batch&)>& transform)
      : input_(input),
        batchSize_(kChunksPerBatch * inputChunkSize),
        transform_(transform),
        slots_(2 * usableCores()) {}

  ~Pipeline() override {
    stop();
    workers_.clear();
  }

  void run(const Sink& sink) {
    startWorker();
    for (bool isLast = false; !isLast;) {
      Slot& slot = slots_[written_ % slots_.size()];
      std::unique_lock lock(mutex_);
      filled_.wait(lock, [&] { return slot.isReady; });
      lock.unlock();
      // A short input needs only one worker. If no more can start, those that did do all the work.
      if (written_ == 0 && !slot.isLast) {
        bestEffort([&] {
          while (2 * workers_.size() < slots_.size()) startWorker();
        });
      }
      if (slot.size > 0) sink(ByteView(slot.output).first(slot.size));
      if (slot.failure) std::rethrow_exception(slot.failure);
      isLast = slot.isLast;
      lock.lock();
      slot.isReady = false;
      ++written_;
      lock.unlock();
      freed_.notify_one();
    }
  }

 private:
  struct Slot {
    Bytes output;
    size_t size = 0;
    bool isLast = false;
    std::exception_ptr failure;
    bool isReady = false;
  };

  void startWorker() {
    workers_.emplace_back([this] {
      Bytes buffer;
      while (runBatch(buffer)) {
      }
    });
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    isStopped_ = true;
    freed_.notify_all();
  }

  // Waits until the next batch has a free slot.
  std::optional<uint64_t> claimBatch() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return isStopped_ || claimed_ < written_ + slots_.size(); });
    if (isStopped_) return std::nullopt;
    return claimed_++;
  }

  // Reads one byte more than the batch, to learn whether it is the last.
  size_t readBatch(uint64_t number, MutableBytes to) {
    if (input_.atOffset) return input_.atOffset(number * batchSize_, to);
    const size_t carried = number == 0 ? 0 : 1;
    to.front() = carry_;
    const size_t size = carried + input_.inOrder(to.subspan(carried));
    carry_ = to.back();
    return size;
  }

  bool runBatch(Bytes& buffer) {
    std::unique_lock turn(turnMutex_, std::defer_lock);
    if (!input_.atOffset) turn.lock();
    const std::optional<uint64_t> number = claimBatch();
    if (!number) return false;
    Slot& slot = slots_[*number % slots_.size()];
    Batch batch{.firstChunk = *number * kChunksPerBatch};
    try {
      buffer.resize(batchSize_ + 1);
      const size_t size = readBatch(*number, buffer);
      if (size == 0 && *number > 0) fail(PXC_ERROR_IO, "the input shrank while it was being read");
      batch.isLast = size <= batchSize_;
      if (batch.isLast) stop();
      if (turn) turn.unlock();
      slot.output.resize(kChunksPerBatch * kSealedChunkSize);
      batch.input = ByteView(buffer).first(std::min(size, batchSize_));
      batch.output = slot.output;
      transform_(batch);
    } catch (...) {
      slot.failure = std::current_exception();
      stop();
    }
    slot.size = batch.outputSize;
    slot.isLast = batch.isLast;
    std::unique_lock lock(mutex_);
    slot.isReady = true;
    const bool isAwaited = *number == written_;
    lock.unlock();
    if (isAwaited) filled_.notify_one();
    return true;
  }

  const PipelineInput& input_;
  size_t batchSize_;
  const std::function<void(Batch&)>& transform_;
  std::vector<Slot> slots_;

  std::mutex turnMutex_;  // held while a stream is read
  uint8_t carry_ = 0;

  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable freed_;
  uint64_t claimed_ = 0;
  uint64_t written_ = 0;
  bool isStopped_ = false;  // no more batches are to be claimed

  std::vector<std::jthread> workers_;
};

}  // namespace

RandomSource randomSourceOf(const File& file) {
  const off_t start = lseek(file.descriptor(), 0, SEEK_CUR);
  // This also leaves out the kernel's files, whose contents are made anew for each read.
  if (start < 0 || file.size().value_or(0) <= kChunksPerBatch * kChunkSize) return {};
  return [&file, start](uint64_t offset, MutableBytes to) { return file.readAt(start + offset, to); };
}

void runPipeline(const PipelineInput& input, size_t inputChunkSize,
                 const std::function<void(Batch&)>& transform, const Sink& sink) {
  Pipeline(input, inputChunkSize, transform).run(sink);
}

}  // namespace pxc::age
