#include "tests/support/mock_gpu.h"

#include <algorithm>
#include <deque>

#include "engine/cpu/backend.h"

namespace pxc::test {
namespace {

Memory onMockGpu(Memory memory) { return {MemoryKind::Cuda, 0, memory.offset}; }

Staging stagingIn(Bytes& bytes, uint64_t size) {
  if (bytes.empty()) bytes.resize(size);
  return {bytes, onMockGpu(Memory::host(bytes.data()))};
}

class MockBuffer : public Buffer {
 public:
  explicit MockBuffer(std::unique_ptr<Buffer> held) : held_(std::move(held)) {}
  Memory memory() const override { return onMockGpu(held_->memory()); }

 private:
  std::unique_ptr<Buffer> held_;
};

class MockSubmission : public Submission {
 public:
  explicit MockSubmission(Backend& host) : host_(host) {}
  void start(const Work& work) override { work_ = &work; }

  void finish() override {
    std::vector<Piece> results = pieces;
    host_.run(*std::exchange(work_, nullptr), results);
    if (--submissionsUntilFailure == 0) fail(PXC_ERROR_DEVICE, "the mock GPU has failed");
    pieces = results;
  }

 private:
  Backend& host_;
  const Work* work_ = nullptr;
};

class MockGpuBackend : public Backend {
 public:
  explicit MockGpuBackend(bool isWorkerQueue) : isWorkerQueue_(isWorkerQueue) {}

  const DeviceInfo& device() const override { return host_->device(); }
  bool supports(const Cipher& /*cipher*/, Direction /*direction*/) const override { return true; }
  MemoryKind memoryKind() const override { return MemoryKind::Cuda; }
  std::unique_ptr<Buffer> allocate(uint64_t size) override {
    return std::make_unique<MockBuffer>(host_->allocate(size));
  }
  Staging staging() override { return stagingIn(staging_, Staging::kSize); }
  Staging transferStaging(uint64_t size) override {
    return isWorkerQueue_ ? Staging() : stagingIn(transferStaging_, size);
  }

  void copy(Memory to, Memory from, uint64_t size) override {
    wait();
    host_->copy(to, from, size);
  }

  void zero(Memory memory, uint64_t size) override {
    wait();
    host_->zero(memory, size);
  }

  std::unique_ptr<Key> importKey(KeyType type, ByteView secret) override {
    return host_->importKey(type, secret);
  }
  std::unique_ptr<Key> deriveKey(KeyType type, const Key& parent, ByteView salt, ByteView info) override {
    return host_->deriveKey(type, parent, salt, info);
  }
  std::unique_ptr<StreamState> createStreamState() override { return host_->createStreamState(); }

  void run(const Work& work, std::span<Piece> pieces) override {
    wait();
    if (work.mustWait()) return runNow(work, pieces);
    deferred_ = [this, work, copies = std::vector(pieces.begin(), pieces.end())]() mutable {
      runNow(work, copies);
    };
  }

  void wait() override {
    if (deferred_) std::exchange(deferred_, nullptr)();
  }

  WorkerQueues workerQueues(size_t count, void* /*stream*/) override {
    wait();
    while (workerQueues_.size() < count) workerQueues_.push_back(std::make_unique<MockGpuBackend>(true));
    return std::span(workerQueues_).first(count);
  }

  size_t piecesPerSubmission() const override { return 256; }
  Submission* submission(size_t index) override {
    while (submissions_.size() <= index) submissions_.emplace_back(*host_);
    return &submissions_[index];
  }

 private:
  void runNow(const Work& work, std::span<Piece> pieces) {
    if (work.cipher.authenticated || work.cipher.mode == Mode::Cbc) return host_->run(work, pieces);
    for (const Piece& piece : pieces) runFromPosition(work, piece);
  }

  // Seeks to the piece's position as a GPU backend does. The cpu backend would continue from the previous
  // piece.
  void runFromPosition(const Work& work, Piece piece) {
    const std::unique_ptr<StreamState> streamState = createStreamState();
    piece.streamState = streamState.get();
    piece.first = work.cipher.invertsAes();
    if (!piece.first) {
      const uint64_t blockSize = counterStepOf(work.cipher.mode);
      Block counter{};
      std::ranges::copy(piece.iv, counter.begin());
      counter = advanced(work.cipher.mode, counter, piece.position / blockSize);
      const Bytes skipped(piece.position % blockSize);
      Piece lead{.key = piece.key,
                 .iv = counter,
                 .input = Memory::host(skipped.data()),
                 .size = skipped.size(),
                 .last = false,
                 .streamState = piece.streamState};
      host_->run(work, {&lead, 1});
    }
    host_->run(work, {&piece, 1});
  }

  bool isWorkerQueue_;
  std::unique_ptr<Backend> host_ = cpu::createBackend();
  Bytes staging_;
  Bytes transferStaging_;
  std::function<void()> deferred_;
  std::vector<std::unique_ptr<Backend>> workerQueues_;
  std::deque<MockSubmission> submissions_;
};

}  // namespace

std::unique_ptr<Backend> createMockGpuBackend() { return std::make_unique<MockGpuBackend>(false); }

}  // namespace pxc::test
