// Whole messages and batches.
#include <atomic>
#include <cstring>
#include <deque>
#include <vector>

#include "api/memory.h"
#include "engine/batch_pipeline.h"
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

  // A long batch is larger than a core's cache, and waiting for it would take longer than checking it.
  void prefetchAfter(size_t index) const {
    constexpr size_t kDistance = 24;
    constexpr size_t kCacheLine = 64;
    const auto* bytes = reinterpret_cast<const uint8_t*>(&(*this)[std::min(index + kDistance, count_ - 1)]);
    for (size_t at = 0; at < sizeof(pxc_message); at += kCacheLine) __builtin_prefetch(bytes + at, 0, 2);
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

// A message has the shape of the one before it in most batches, and then checkShape need not run again.
bool hasSameShape(const pxc_message& a, const pxc_message& b) {
  return a.struct_size == b.struct_size && a.key == b.key && a.iv_size == b.iv_size &&
         a.aad_size == b.aad_size && a.tag_size == b.tag_size && a.input.size == b.input.size;
}

void checkShape(const Engine& engine, const Work& work, const pxc_message& message) {
  const pxc_key& key = required(message.key, "the key");
  if (key.engine().get() != &engine) fail(PXC_ERROR_ARGUMENT, "the key belongs to another engine");
  if (&key.cipherToRun() != &work.cipher)
    fail(PXC_ERROR_ARGUMENT, "all the keys of a batch must be for one cipher");
  work.cipher.checkIvSize(message.iv_size);
  work.cipher.checkAadSize(message.aad_size);
  work.cipher.checkTagSize(message.tag_size);
  work.cipher.checkMessageSize(0, message.input.size);
  work.framing.checkLength(work.cipher, work.direction, message.input.size);
}

void checkPlaces(const Engine& engine, const Work& work, const pxc_message& message, KnownExtents& known) {
  requiredBytes(message.tag, message.tag_size, "the tag");
  resolveTransfer(engine, message.input, message.output,
                  work.framing.maxOutputSize(work.direction, message.input.size), true, &known);
  requiredBytes(message.iv, message.iv_size, "the IV");
  requiredBytes(message.aad, message.aad_size, "the associated data");
}

// A copy of the usual, constant size needs no call.
void copyTag(void* to, const void* from, size_t size) {
  if (size == kMaxTagSize) {
    std::memcpy(to, from, kMaxTagSize);
  } else if (size != 0) {
    std::memcpy(to, from, size);
  }
}

// The message must have passed both checks. The piece may be that of an earlier message.
void fillPiece(Piece& piece, const Work& work, const pxc_message& message) {
  piece.key = &message.key->key();
  piece.iv = viewOf(message.iv, message.iv_size);
  piece.aad = Memory::host(message.aad);
  piece.aadSize = message.aad_size;
  piece.input = memoryOf(message.input);
  piece.output = memoryOf(message.output);
  piece.size = message.input.size;
  piece.tagSize = message.tag_size;
  piece.authentic = false;
  piece.padding = 0;
  if (work.direction == Direction::Decrypt) copyTag(piece.tag.data(), message.tag, message.tag_size);
}

// Checks every message before it runs any. The host takes about as long to prepare a short message as the
// device takes to process it, so a long batch goes in slices, and on several threads where the backend
// allows.
class BatchCall {
 public:
  BatchCall(Engine& engine, const Work& work, const Batch& batch)
      : engine_(engine), work_(work), batch_(batch) {}

  void run() {
    if (batch_.size() > kMaxPiecesPerRun && work_.mustWait() && engine_.backend->piecesPerSubmission() > 0) {
      runInSlices();
    } else {
      check(0, batch_.size());
      std::vector<Piece> pieces;
      fill(pieces, 0, batch_.size());
      runMessages(*engine_.backend, work_, pieces);
      giveResults(0, pieces);
    }
    if (failures_ == 0) return;
    if (batch_.size() == 1) work_.framing.padded ? failPadding() : failAuthentication();
    fail(failure(), "{} of {} messages {}", failures_.load(), batch_.size(),
         work_.framing.padded ? "have wrong padding" : "failed authentication");
  }

 private:
  static constexpr size_t kMaxFirstSlice = 1024;

  pxc_status failure() const { return work_.framing.padded ? PXC_ERROR_PADDING : PXC_ERROR_AUTHENTICATION; }

  void runInSlices() {
    Backend& backend = *engine_.backend;
    const WorkerQueues workerQueues =
        backend.workerQueues(maxWorkers(), std::exchange(work_.stream, nullptr));
    const auto deliver = std::bind_front(&BatchCall::giveResults, this);
    std::deque<BatchPipeline> pipelines;
    for (const std::unique_ptr<Backend>& queue : workerQueues) pipelines.emplace_back(*queue, work_, deliver);
    if (pipelines.empty()) pipelines.emplace_back(backend, work_, deliver);

    // The first slice is short, so that the device starts soon.
    const size_t size = backend.piecesPerSubmission();
    const size_t shortfall = size - std::min(size, kMaxFirstSlice);
    const size_t count = divideUp(batch_.size() + shortfall, size);
    const auto startOf = [&](size_t slice) {
      return slice == 0 ? 0 : std::min(batch_.size(), slice * size - shortfall);
    };
    const Job checkSlice = [&](size_t /*worker*/, size_t slice) {
      check(startOf(slice), startOf(slice + 1));
    };
    const Job runSlice = [&](size_t worker, size_t slice) {
      pipelines[worker].add(startOf(slice), [&](std::vector<Piece>& pieces) {
        fill(pieces, startOf(slice), startOf(slice + 1));
      });
    };
    engine_.workers.run(pipelines.size(), count, {checkSlice, runSlice});
    for (size_t round = 0; round < BatchPipeline::kDepth; ++round)
      std::ranges::for_each(pipelines, &BatchPipeline::finishOldest);
  }

  void check(size_t first, size_t end) const {
    KnownExtents known;
    const pxc_message* checked = nullptr;
    for (size_t i = first; i < end; ++i) {
      batch_.prefetchAfter(i);
      try {
        const pxc_message& given = batch_[i];
        if (checked == nullptr || !hasSameShape(given, *checked)) {
          checkStruct(given);
          withWholeMessage(given, [&](const pxc_message& whole) { checkShape(engine_, work_, whole); });
          checked = given.struct_size == sizeof given ? &given : nullptr;
        }
        withWholeMessage(given, [&](const pxc_message& whole) { checkPlaces(engine_, work_, whole, known); });
      } catch (const Error& error) {
        if (batch_.size() == 1) throw;
        fail(error.status(), "message {}: {}", i, error.what());
      }
    }
  }

  void fill(std::vector<Piece>& pieces, size_t first, size_t end) const {
    pieces.resize(end - first);
    for (Piece& piece : pieces) {
      batch_.prefetchAfter(first);
      withWholeMessage(batch_[first++], [&](const pxc_message& whole) { fillPiece(piece, work_, whole); });
    }
  }

  void giveResults(size_t first, std::span<const Piece> pieces) {
    for (const Piece& piece : pieces) {
      pxc_message& message = batch_[first++];
      const bool failed = work_.withholds(piece);
      message.status = failed ? failure() : PXC_OK;
      message.written = failed ? 0 : work_.writtenBy(piece);
      if (work_.direction == Direction::Encrypt) copyTag(message.tag, piece.tag.data(), piece.tagSize);
      if (failed) ++failures_;
    }
  }

  Engine& engine_;
  Work work_;
  const Batch& batch_;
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
