#include "engine/runner.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/secret.h"
#include "engine/pipelined_transfer.h"

namespace pxc {
namespace {

constexpr uint64_t kAlignment = 16;
constexpr uint64_t kMaxStagedPiece = 8 * kMiB;
// Below this size, copying is quicker than asking whether the memory is pinned.
constexpr uint64_t kMinInPlace = 64 * kKiB;
static_assert(kMaxStagedPiece + kMaxAadSize + 4 * kAlignment <= Staging::kSize);

bool needsStaging(const Backend& backend, Memory memory) {
  return memory && memory.kind != backend.memoryKind();
}

// Hands out staging memory, and wipes what it handed out.
class StagingArea : public NonCopyable {
 public:
  explicit StagingArea(Backend& backend) : backend_(backend) {}
  ~StagingArea() override { clear(); }

  bool isEmpty() const { return used_ == 0; }
  bool hasRoom(uint64_t size) const { return used_ + size + 4 * kAlignment <= Staging::kSize; }
  uint8_t* hostPointer(Memory staged) const {
    return staging_.host.data() + (staged.offset - staging_.device.offset);
  }

  // The allocation starts as far into a block as the data is in its message, so that whole blocks are
  // aligned.
  Memory take(uint64_t size, uint64_t position = 0) {
    if (staging_.host.empty()) staging_ = backend_.staging();
    const uint64_t start = roundUp(used_, kAlignment) + position % kAlignment;
    used_ = start + size;
    return staging_.device + start;
  }

  Memory put(Memory host, uint64_t size, uint64_t position = 0, uint64_t room = 0) {
    const Memory staged = take(std::max(size, room), position);
    std::copy_n(host.pointer(), size, hostPointer(staged));
    return staged;
  }

  void clear() {
    wipe(staging_.host.first(used_));
    used_ = 0;
  }

 private:
  Backend& backend_;
  Staging staging_;
  uint64_t used_ = 0;
};

// Gathers pieces into as few runs of the backend as the staging allows.
class Batcher {
 public:
  Batcher(Backend& backend, const Work& work, size_t count)
      : backend_(backend),
        work_(work),
        staging_(backend),
        maxPart_(backend.maxPartSize(work, UINT64_MAX)),
        maxStagedPart_(backend.maxPartSize(work, kMaxStagedPiece)) {
    parts_.reserve(std::min(count, kMaxPiecesPerRun));
    origins_.reserve(parts_.capacity());
  }

  void add(Piece& whole) {
    if (whole.size >= kMinInPlace && isStaged(whole)) return addInParts(withPinnedInPlace(whole), whole);
    addInParts(whole, whole);
  }

  void flush() {
    if (parts_.empty()) return;
    Work work = work_;
    work.wait = work.wait || touchesHost_ || !staging_.isEmpty();
    backend_.run(work, parts_);
    for (size_t i = 0; i < parts_.size(); ++i) deliver(parts_[i], origins_[i]);
    parts_.clear();
    origins_.clear();
    staging_.clear();
  }

 private:
  struct Origin {
    Piece* piece;
    Memory output;
  };

  bool isStaged(const Piece& piece) const {
    return needsStaging(backend_, piece.input) || needsStaging(backend_, piece.output);
  }

  Piece withPinnedInPlace(Piece piece) {
    touchesHost_ = true;
    if (needsStaging(backend_, piece.input)) piece.input = backend_.inPlace(piece.input, piece.size);
    if (needsStaging(backend_, piece.output))
      piece.output = backend_.inPlace(piece.output, work_.maxOutputSize(piece));
    return piece;
  }

  void addInParts(const Piece& piece, Piece& whole) {
    const uint64_t limit = isStaged(piece) ? maxStagedPart_ : maxPart_;
    if (piece.size <= limit) return addPart(piece, whole);

    const std::unique_ptr<StreamState> streamState =
        piece.streamState == nullptr ? backend_.createStreamState() : nullptr;
    Piece withState = piece;
    if (streamState) withState.streamState = streamState.get();
    if (isStaged(piece) && piece.size > kMaxStagedPiece && runPipelined(withState, whole)) return;
    for (uint64_t done = 0; done < piece.size; done += limit) {
      addPart(withState.part(done, limit), whole);
      flush();
    }
  }

  // Returns false if the pinned memory is unavailable. The ordinary staging then does the work, more slowly.
  bool runPipelined(Piece piece, Piece& whole) {
    Staging slots;
    bestEffort([&] { slots = backend_.transferStaging(PipelinedTransfer::stagingSize()); });
    if (slots.host.empty()) return false;
    flush();
    if (stagesAad(piece)) piece.aad = staging_.put(piece.aad, piece.aadSize);
    whole.takeResults(PipelinedTransfer(backend_, slots, work_, piece).run());
    staging_.clear();
    return true;
  }

  bool stagesAad(const Piece& piece) const {
    return piece.first && piece.aadSize > 0 && needsStaging(backend_, piece.aad);
  }

  void addPart(const Piece& piece, Piece& whole) {
    const uint64_t room = work_.maxOutputSize(piece);
    const uint64_t needed = (stagesAad(piece) ? piece.aadSize : 0) + (isStaged(piece) ? room : 0);
    if (!staging_.hasRoom(needed) || parts_.size() == kMaxPiecesPerRun) flush();

    origins_.push_back({&whole, piece.output});
    Piece& part = parts_.emplace_back(piece);
    if (stagesAad(part)) part.aad = staging_.put(part.aad, part.aadSize);
    const bool stageInput = needsStaging(backend_, part.input);
    if (stageInput) part.input = staging_.put(part.input, part.size, part.position, room);
    if (needsStaging(backend_, part.output)) {
      part.output = stageInput ? part.input : staging_.take(room, part.position);
    }
  }

  void deliver(const Piece& part, const Origin& origin) {
    origin.piece->takeResults(part);
    if (needsStaging(backend_, origin.output) && !work_.withholds(part)) {
      std::copy_n(staging_.hostPointer(part.output), work_.writtenBy(part), origin.output.pointer());
    }
  }

  Backend& backend_;
  const Work& work_;
  StagingArea staging_;
  uint64_t maxPart_;
  uint64_t maxStagedPart_;
  bool touchesHost_ = false;
  std::vector<Piece> parts_;
  std::vector<Origin> origins_;
};

void fitAndRun(Backend& backend, const Work& work, std::span<Piece> pieces) {
  if (canRunDirectly(backend, work, pieces)) return backend.run(work, pieces);
  Batcher batcher(backend, work, pieces.size());
  for (Piece& piece : pieces) batcher.add(piece);
  batcher.flush();
}

}  // namespace

bool canRunDirectly(const Backend& backend, const Work& work, std::span<const Piece> pieces) {
  const MemoryKind kind = backend.memoryKind();
  const uint64_t maxPart = backend.maxPartSize(work, UINT64_MAX);
  return !pieces.empty() && pieces.size() <= kMaxPiecesPerRun &&
         std::ranges::all_of(pieces, [&](const Piece& piece) {
           return piece.input.kind == kind && piece.output.kind == kind && piece.aadSize == 0 &&
                  piece.size <= maxPart;
         });
}

void zeroUnverified(Backend& backend, const Work& work, std::span<const Piece> pieces) {
  if (!work.givesVerdict()) return;
  const auto isUnverified = [](const Piece& piece) { return piece.first && piece.last && !piece.authentic; };
  // Host memory is zeroed first, because a lost device throws.
  for (const bool onHost : {true, false}) {
    for (const Piece& piece : pieces) {
      if (isUnverified(piece) && piece.output && (piece.output.kind == MemoryKind::Host) == onHost)
        zeroMemory(backend, piece.output, piece.size);
    }
  }
}

void runPieces(Backend& backend, const Work& work, std::span<Piece> pieces) {
  backend.checkUsable();
  backend.checkSupports(work.cipher, work.direction);
  try {
    fitAndRun(backend, work, pieces);
  } catch (...) {
    bestEffort([&] { zeroUnverified(backend, work, pieces); });
    throw;
  }
  zeroUnverified(backend, work, pieces);
}

void zeroMemory(Backend& backend, Memory memory, uint64_t size) {
  if (memory.kind == MemoryKind::Host) return wipe({memory.pointer(), size});
  if (size > 0) backend.zero(memory, size);
}

void copyMemory(Backend& backend, Memory to, Memory from, uint64_t size) {
  if (size == 0) return;
  backend.checkUsable();
  if (to.kind == from.kind) {
    if (to.kind != MemoryKind::Host) return backend.copy(to, from, size);
    std::memcpy(to.pointer(), from.pointer(), size);
    return;
  }
  for (uint64_t done = 0; done < size; done += kMaxStagedPiece) {
    const uint64_t step = std::min(kMaxStagedPiece, size - done);
    StagingArea staging(backend);
    if (from.kind == MemoryKind::Host) {
      backend.copy(to + done, staging.put(from + done, step), step);
    } else {
      const Memory staged = staging.take(step);
      backend.copy(staged, from + done, step);
      std::memcpy((to + done).pointer(), staging.hostPointer(staged), step);
    }
  }
}

}  // namespace pxc
