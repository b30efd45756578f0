#include "age/engine/slot.h"

#include "age/engine/keys.h"
#include "engine/cpu/backend.h"

namespace pxc::age {

std::shared_ptr<const Key> SharedBackend::hold(std::unique_ptr<Key> key) const {
  return {key.release(), [&mutex = mutex](const Key* held) {
            const std::lock_guard lock(mutex);
            delete held;
          }};
}

Slot::Slot(SharedBackend shared) : shared_(shared) {
  if (shared.backend.memoryKind() == MemoryKind::Host) own_ = cpu::createBackend();
  const auto held = lock();
  kernel_ = backend().createChunkSlot(kChunksPerStep);
  if (!kernel_) unpinned_.resize(kChunksPerStep * kSealedChunkSize);
}

std::unique_lock<std::recursive_mutex> Slot::lock() const {
  return own_ ? std::unique_lock<std::recursive_mutex>() : std::unique_lock(shared_.mutex);
}

Memory Slot::scratchFor(const ChunkRun& run) {
  if (!scratch_) scratch_.emplace(backend(), kChunksPerStep * kChunkSize);
  usedScratch_ = std::max(usedScratch_, run.size);
  return scratch_->memory();
}

std::vector<Piece> Slot::runCipher(const ChunkRun& run, Direction direction) {
  const bool isOpening = direction == Direction::Decrypt;
  const Memory plaintext = scratchFor(run);
  std::vector<ChunkNonce> nonces(run.chunkCount);
  std::vector<Piece> pieces;
  for (uint64_t i = 0; i < run.chunkCount; ++i) {
    nonces[i] = chunkNonce(run.firstChunk + i, run.endsFile && i + 1 == run.chunkCount);
    const uint8_t* chunk = &sealed()[i * kSealedChunkSize];
    Piece& piece = pieces.emplace_back(Piece{.key = &run.key,
                                             .iv = nonces[i],
                                             .input = plaintext + i * kChunkSize,
                                             .output = Memory::host(chunk),
                                             .size = std::min(kChunkSize, run.size - i * kChunkSize),
                                             .tagSize = kChunkTagSize});
    if (!isOpening) continue;
    std::swap(piece.input, piece.output);
    std::copy_n(chunk + piece.size, kChunkTagSize, piece.tag.begin());
  }
  runPieces(backend(), {payloadCipher(), direction}, pieces);
  return pieces;
}

// Starts a run, and returns whether it is the kernel's.
bool Slot::queues(ChunkRun& run) {
  isInUse_ = true;
  isQueued_ = kernel_ && kernel_->takes(run);
  // By a call's later runs, its stream is also waiting for the other slots, and following it would put them
  // in line.
  if (isQueued_) run.followsStream = !std::exchange(hasFollowed_, true);
  return isQueued_;
}

void Slot::open(ChunkRun run) {
  const auto held = lock();
  if (queues(run)) return kernel_->open(run);

  backend().waitForStream(run.stream);
  const std::vector<Piece> pieces = runCipher(run, Direction::Decrypt);
  forEachRow(run, [&](uint64_t offset, Memory memory, uint64_t size) {
    copyMemory(backend(), memory, scratch_->memory() + offset, size);
  });
  const auto failed = std::ranges::find(pieces, false, &Piece::authentic);
  if (failed == pieces.end()) return;
  failedChunk_ = run.firstChunk + (failed - pieces.begin());
  constexpr uint32_t kFailed = 1;
  if (run.verdict) copyMemory(backend(), run.verdict, Memory::host(&kFailed), sizeof kFailed);
}

void Slot::sealThroughScratch(const ChunkRun& run) {
  backend().waitForStream(run.stream);
  const Memory plaintext = scratchFor(run);
  forEachRow(run, [&](uint64_t offset, Memory memory, uint64_t size) {
    copyMemory(backend(), plaintext + offset, memory, size);
  });
  for (const Piece& piece : runCipher(run, Direction::Encrypt))
    std::ranges::copy(piece.tag, piece.output.pointer() + piece.size);
}

void Slot::seal(ChunkRun run) {
  const auto held = lock();
  if (queues(run)) return kernel_->seal(run);
  sealThroughScratch(run);
}

std::optional<uint64_t> Slot::wait() {
  if (std::exchange(isQueued_, false)) return kernel_->wait();
  return std::exchange(failedChunk_, std::nullopt);
}

void Slot::release() {
  isInUse_ = hasFollowed_ = false;
  if (usedScratch_ == 0) return;
  const auto held = lock();
  zeroMemory(backend(), scratch_->memory(), std::exchange(usedScratch_, 0));
}

void Slot::selfTest() {
  if (!kernel_) return;
  constexpr uint64_t kSize = kChunkSize + 100;
  constexpr uint64_t kFirstChunk = 0x123456789;
  const auto held = lock();
  const std::unique_ptr<Key> key =
      backend().importKey({&payloadCipher(), kDerivedKeySize}, Bytes(kDerivedKeySize, 7));
  Bytes text(kSize);
  for (size_t i = 0; i < text.size(); ++i) text[i] = static_cast<uint8_t>(i % 251);
  const Scratch onDevice(backend(), kSize);
  copyMemory(backend(), onDevice.memory(), Memory::host(text.data()), kSize);
  const PlainRange range{kFirstChunk * kChunkSize, kSize, kSize, 1, onDevice.memory()};
  const ChunkRun run{*key, kFirstChunk, 2, kSize, true, {&range, 1}};

  seal(run);
  wait();
  const Bytes byKernel(sealed().data(), sealed().data() + run.sealedSize());
  sealThroughScratch(run);
  const bool sealsAlike = std::ranges::equal(byKernel, sealed().first(byKernel.size()));
  sealed()[byKernel.size() - 1] ^= 1;
  const Bytes filler(kSize, 0xff);
  copyMemory(backend(), onDevice.memory(), Memory::host(filler.data()), kSize);
  open(run);
  const bool noticesDamage = wait() == kFirstChunk + 1;
  release();
  Bytes opened(kSize);
  copyMemory(backend(), Memory::host(opened.data()), onDevice.memory(), kSize);
  std::fill(text.begin() + kChunkSize, text.end(), 0);
  if (!sealsAlike || !noticesDamage || opened != text)
    fail(PXC_ERROR_DEVICE, "{} failed the self-test of age's payload", backend().device().name);
}

}  // namespace pxc::age
