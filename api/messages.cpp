// Whole messages and batches.
#include <atomic>
#include <vector>

#include "api/handles.h"
#include "engine/block_stream.h"

using namespace pxc;
using namespace pxc::api;

namespace {

// The caller's array, whose elements may be another release's larger or smaller struct.
class Batch {
 public:
  Batch(pxc_message* first, size_t count) : first_(&required(first, "the messages")), count_(count) {
    checkStruct(*first);
  }
  size_t size() const { return count_; }
  pxc_message& operator[](size_t index) const {
    return *reinterpret_cast<pxc_message*>(reinterpret_cast<uint8_t*>(first_) + index * first_->struct_size);
  }

 private:
  pxc_message* first_;
  size_t count_;
};

// Batches are bound by the host, so only an earlier release's shorter message is copied.
template <typename Action>
decltype(auto) withWholeMessage(const pxc_message& given, const Action& action) {
  return given.struct_size >= sizeof given ? action(given) : action(copyStruct(given));
}

void checkMessage(const Engine& engine, const Work& work, const pxc_message& message, KnownExtents& known) {
  const pxc_key& key = required(message.key, "the key");
  if (key.engine().get() != &engine) fail(PXC_ERROR_ARGUMENT, "the key belongs to another engine");
  if (&key.cipherToRun() != &work.cipher)
    fail(PXC_ERROR_ARGUMENT, "all the keys of a batch must be for one cipher");
  work.cipher.checkIvSize(message.iv_size);
  work.cipher.checkAadSize(message.aad_size);
  work.cipher.checkTagSize(message.tag_size);
  work.cipher.checkMessageSize(0, message.input.size);
  work.framing.checkLength(work.cipher, work.direction, message.input.size);
  requiredBytes(message.tag, message.tag_size, "the tag");
  resolveTransfer(engine, message.input, message.output,
                  work.framing.maxOutputSize(work.direction, message.input.size), true, &known);
  requiredBytes(message.iv, message.iv_size, "the IV");
  requiredBytes(message.aad, message.aad_size, "the associated data");
}

// The message must have passed checkMessage.
Piece pieceFor(const Work& work, const pxc_message& message) {
  Piece piece{.key = &message.key->key(),
              .iv = viewOf(message.iv, message.iv_size),
              .aad = Memory::host(message.aad),
              .aadSize = message.aad_size,
              .input = memoryOf(message.input),
              .output = memoryOf(message.output),
              .size = message.input.size,
              .tagSize = message.tag_size};
  if (work.direction == Direction::Decrypt)
    std::ranges::copy(viewOf(message.tag, message.tag_size), piece.tag.begin());
  return piece;
}

// Checks every message before it runs any. The host takes longer to prepare a short message than the device
// takes to process it, so a long batch is split into chunks among threads where the backend allows.
class BatchCall {
 public:
  BatchCall(Engine& engine, const Work& work, const Batch& batch)
      : engine_(engine), work_(work), batch_(batch) {}

  void run() {
    const WorkerQueues workerQueues = batch_.size() > kMaxSingleThreaded && work_.mustWait()
                                          ? engine_.backend->workerQueues(maxWorkers(), work_.stream)
                                          : WorkerQueues();
    if (!workerQueues.empty()) {
      work_.stream = nullptr;
      chunkSize_ = kChunkSize;
    }
    const auto check = [&](size_t /*worker*/, size_t chunk) { checkChunk(chunk); };
    const auto run = [&](size_t worker, size_t chunk) {
      runChunk(workerQueues.empty() ? *engine_.backend : *workerQueues[worker], chunk);
    };
    engine_.workers.run(workerQueues.size(), divideUp(batch_.size(), chunkSize_), {check, run});

    if (failures_ == 0) return;
    if (batch_.size() == 1) work_.framing.padded ? failPadding() : failAuthentication();
    fail(failure(), "{} of {} messages {}", failures_.load(), batch_.size(),
         work_.framing.padded ? "have wrong padding" : "failed authentication");
  }

 private:
  // A chunk has about one message for each warp of an H100.
  static constexpr size_t kChunkSize = 2048;
  static constexpr size_t kMaxSingleThreaded = 2 * kChunkSize;

  pxc_status failure() const { return work_.framing.padded ? PXC_ERROR_PADDING : PXC_ERROR_AUTHENTICATION; }
  size_t endOf(size_t chunk) const { return std::min(batch_.size(), (chunk + 1) * chunkSize_); }

  void checkChunk(size_t chunk) const {
    KnownExtents known;
    for (size_t i = chunk * chunkSize_; i < endOf(chunk); ++i) {
      try {
        checkStruct(batch_[i]);
        withWholeMessage(batch_[i],
                         [&](const pxc_message& whole) { checkMessage(engine_, work_, whole, known); });
      } catch (const Error& error) {
        if (batch_.size() == 1) throw;
        fail(error.status(), "message {}: {}", i, error.what());
      }
    }
  }

  void runChunk(Backend& backend, size_t chunk) {
    const size_t first = chunk * chunkSize_;
    std::vector<Piece> pieces;
    pieces.reserve(endOf(chunk) - first);
    for (size_t i = first; i < endOf(chunk); ++i)
      pieces.push_back(
          withWholeMessage(batch_[i], [this](const pxc_message& whole) { return pieceFor(work_, whole); }));
    runMessages(backend, work_, pieces);
    for (size_t i = 0; i < pieces.size(); ++i) giveResults(pieces[i], batch_[first + i]);
  }

  void giveResults(const Piece& piece, pxc_message& message) {
    const bool failed = work_.withholds(piece);
    message.status = failed ? failure() : PXC_OK;
    message.written = failed ? 0 : work_.writtenBy(piece);
    if (work_.direction == Direction::Encrypt)
      std::copy_n(piece.tag.begin(), piece.tagSize, static_cast<uint8_t*>(message.tag));
    if (failed) ++failures_;
  }

  Engine& engine_;
  Work work_;
  const Batch& batch_;
  size_t chunkSize_ = batch_.size();
  std::atomic<size_t> failures_ = 0;
};

pxc_status runBatch(pxc_engine* engine, Direction direction, pxc_message* messages, size_t count,
                    const pxc_call_options* options) {
  return guarded([&] {
    Engine& state = *required(engine, "the engine").engine;
    const pxc_call_options given = readOptions(options);
    checkFlags(given.flags, PXC_NO_PADDING);
    const bool noPadding = hasFlag(given.flags, PXC_NO_PADDING);
    void* stream = given.cuda_stream;
    if (stream != nullptr && state.backend->memoryKind() != MemoryKind::Cuda) {
      fail(PXC_ERROR_ARGUMENT, "a {} engine cannot use a CUDA stream", state.backend->device().backend);
    }
    if (count == 0) return;
    const Batch batch(messages, count);
    const Cipher& cipher = required(batch[0].key, "the key").cipherToRun();
    const Work work{cipher, direction, stream, stream == nullptr,
                    Framing::of(cipher, noPadding, given.sector_size)};
    const Lock lock(state.mutex);
    BatchCall(state, work, batch).run();
  });
}

}  // namespace

pxc_status pxc_encrypt(pxc_engine* engine, pxc_message* messages, size_t count,
                       const pxc_call_options* options) {
  return runBatch(engine, Direction::Encrypt, messages, count, options);
}

pxc_status pxc_decrypt(pxc_engine* engine, pxc_message* messages, size_t count,
                       const pxc_call_options* options) {
  return runBatch(engine, Direction::Decrypt, messages, count, options);
}
