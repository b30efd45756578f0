#include "core/runner.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/relay.h"
#include "core/secret.h"

namespace pxc {
namespace {

constexpr uint64_t kAlignment = 16;
constexpr uint64_t kLargestStagedPiece = Relay::kLargestPart;
// With fewer parts, starting the threads costs more than they save.
constexpr uint64_t kSmallestRelayed = 3 * kLargestStagedPiece;
// Enough to fill a GPU. The records of more would leave the host's cache, and be mapped afresh for each run.
constexpr size_t kMaxPiecesPerRun = 4096;
static_assert(kLargestStagedPiece + kMaxAadSize + 4 * kAlignment <= Staging::kSize);

bool needsStaging(const Backend& backend, Memory memory) {
  return memory && memory.kind != backend.memoryKind();
}

// Hands out staging memory, and wipes what it handed out.
class StagingArea : public Pinned {
 public:
  explicit StagingArea(Backend& backend) : backend_(backend) {}
  ~StagingArea() override { clear(); }

  bool isEmpty() const { return used_ == 0; }
  bool hasRoom(uint64_t size) const { return used_ + size + 4 * kAlignment <= Staging::kSize; }
  uint8_t* hostPointer(Memory staged) const {
    return staging_.host.data() + (staged.offset - staging_.device.offset);
  }

  // Starts as far into a block as the data is in its message, so that whole blocks are aligned.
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

// Null if the threads or the pinned memory are not to be had. The staging then does the same, more slowly.
std::unique_ptr<Relay> startRelay(Backend& backend, const Piece& piece, uint64_t partSize) {
  std::unique_ptr<Relay> relay;
  bestEffort([&] {
    const Staging slots = backend.relayStaging(Relay::slotCount() * Relay::kSlotSize);
    if (!slots.host.empty()) relay = std::make_unique<Relay>(slots, piece, partSize);
  });
  return relay;
}

Piece partOf(const Piece& piece, uint64_t start, uint64_t limit) {
  Piece part = piece;
  part.input = piece.input + start;
  part.output = piece.output + start;
  part.size = std::min(limit, piece.size - start);
  part.position += start;
  part.first = piece.first && start == 0;
  part.last = piece.last && start + part.size == piece.size;
  return part;
}

// Gathers pieces into as few runs of the backend as the staging allows.
class Batcher {
 public:
  Batcher(Backend& backend, const Work& work) : backend_(backend), work_(work), staging_(backend) {}

  void add(Piece& piece) {
    const uint64_t most = std::min(work_.isSerial() ? backend_.largestSerialPiece() : backend_.largestPiece(),
                                   isStaged(piece) ? kLargestStagedPiece : UINT64_MAX);
    const uint64_t limit = most - most % work_.framing.unit;
    if (piece.size <= limit) return addPart(piece, piece);

    const std::unique_ptr<Relay> relay =
        isStaged(piece) && piece.size >= kSmallestRelayed ? startRelay(backend_, piece, limit) : nullptr;
    const std::unique_ptr<Carry> carry = piece.carry == nullptr ? backend_.createCarry() : nullptr;
    for (uint64_t done = 0; done < piece.size; done += limit) {
      Piece part = partOf(piece, done, limit);
      if (carry) part.carry = carry.get();
      if (relay) {
        runRelayed(*relay, done / limit, part, piece);
      } else {
        addPart(part, piece);
        flush();
      }
    }
  }

  void flush(bool wait = false) {
    if (parts_.empty()) return;
    Work work = work_;
    work.wait = wait || work.wait || work.cipher.authenticated || work.givesVerdict() || !staging_.isEmpty();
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

  void addPart(Piece part, Piece& whole) {
    const uint64_t room = work_.roomFor(part);
    const bool stageAad = part.first && part.aadSize > 0 && needsStaging(backend_, part.aad);
    const uint64_t needed = (stageAad ? part.aadSize : 0) + (isStaged(part) ? room : 0);
    if (!staging_.hasRoom(needed) || parts_.size() == kMaxPiecesPerRun) flush();

    origins_.push_back({&whole, part.output});
    if (stageAad) part.aad = staging_.put(part.aad, part.aadSize);
    const bool stageInput = needsStaging(backend_, part.input);
    if (stageInput) part.input = staging_.put(part.input, part.size, part.position, room);
    if (needsStaging(backend_, part.output)) {
      part.output = stageInput ? part.input : staging_.take(room, part.position);
    }
    parts_.push_back(part);
  }

  void runRelayed(Relay& relay, uint64_t number, Piece part, Piece& whole) {
    const Memory slot = relay.take(number);
    if (needsStaging(backend_, part.input)) part.input = slot;
    if (needsStaging(backend_, part.output)) part.output = slot;
    addPart(part, whole);
    flush(true);
    part.padding = whole.padding;
    relay.giveBack(number, work_.givesVerdict() && part.last && !whole.authentic ? 0 : work_.writtenBy(part));
  }

  void deliver(const Piece& part, const Origin& origin) {
    origin.piece->tag = part.tag;
    origin.piece->authentic = part.authentic;
    origin.piece->padding = part.padding;
    const bool forged = work_.givesVerdict() && part.last && !part.authentic;
    if (needsStaging(backend_, origin.output) && !forged) {
      std::copy_n(staging_.hostPointer(part.output), work_.writtenBy(part), origin.output.pointer());
    }
  }

  Backend& backend_;
  const Work& work_;
  StagingArea staging_;
  std::vector<Piece> parts_;
  std::vector<Origin> origins_;
};

void zeroUnproven(Backend& backend, const Work& work, std::span<const Piece> pieces) {
  if (!work.givesVerdict()) return;
  const auto isUnproven = [](const Piece& piece) { return piece.first && piece.last && !piece.authentic; };
  // Host memory goes first, because a lost device throws.
  for (const bool onHost : {true, false}) {
    for (const Piece& piece : pieces) {
      if (isUnproven(piece) && piece.output && (piece.output.kind == MemoryKind::Host) == onHost)
        zeroMemory(backend, piece.output, piece.size);
    }
  }
}

}  // namespace

void runPieces(Backend& backend, const Work& work, std::span<Piece> pieces) {
  backend.checkUsable();
  backend.checkSupports(work.cipher, work.direction);
  try {
    Batcher batcher(backend, work);
    for (Piece& piece : pieces) batcher.add(piece);
    batcher.flush();
  } catch (...) {
    bestEffort([&] { zeroUnproven(backend, work, pieces); });
    throw;
  }
  zeroUnproven(backend, work, pieces);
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
  for (uint64_t done = 0; done < size; done += kLargestStagedPiece) {
    const uint64_t step = std::min(kLargestStagedPiece, size - done);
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
