// The backend interface: memory, keys and kernels. Its callers check the arguments, and only one thread at a
// time uses a backend.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/owned.h"
#include "engine/cipher.h"

namespace pxc {

// This many pieces fill a GPU. The records of more would overflow the host's cache, and be mapped afresh for
// each run.
constexpr size_t kMaxPiecesPerRun = 4096;

class ChunkSlot;
class KeyAgreement;

enum class MemoryKind { None, Host, Cuda, Vulkan, Gl };

struct Memory {
  MemoryKind kind = MemoryKind::None;
  uint64_t handle = 0;  // the buffer, or 0 for memory that has addresses
  uint64_t offset = 0;  // the offset in the buffer, or else the address

  static Memory host(const void* pointer) {
    return {MemoryKind::Host, 0, reinterpret_cast<uintptr_t>(pointer)};
  }
  explicit operator bool() const { return kind != MemoryKind::None; }
  bool operator==(const Memory&) const = default;
  Memory operator+(uint64_t bytes) const { return {kind, handle, offset + bytes}; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  uint8_t* pointer() const { return reinterpret_cast<uint8_t*>(offset); }
};

// A half-open range of addresses.
struct Extent {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool holds(uint64_t start, uint64_t size) const { return begin <= start && start + size <= end; }
};

class Buffer : public NonCopyable {
 public:
  virtual Memory memory() const = 0;
};

// Pinned host memory that the device can access too. Whoever fills it must wipe it.
struct Staging {
  static constexpr uint64_t kSize = 16 * kMiB;
  MutableBytes host;
  Memory device;
};

struct KeyType {
  const Cipher* cipher;  // null for a key that is only derived from, or masks a nonce
  size_t size;
};

class Key : public NonCopyable {};

// The state that a message keeps from one piece to the next: its running hash or CBC chaining value.
class StreamState : public NonCopyable {};

// All of a message, or a run of its bytes that starts and ends anywhere. Only the last piece may end inside a
// unit of its framing.
struct Piece {
  const Key* key = nullptr;
  ByteView iv{};
  const Key* nonceMask = nullptr;  // XORed into a 12-byte IV on the device
  Memory aad{};                    // read with the first piece
  uint64_t aadSize = 0;
  Memory input{};
  Memory output{};  // none to authenticate without decrypting
  uint64_t size = 0;
  uint64_t position = 0;  // the offset in the message
  bool first = true;
  bool last = true;
  StreamState* streamState = nullptr;  // needed unless the piece is both first and last

  // With the last piece, encryption writes the tag; decryption reads it and gives the verdict.
  std::array<uint8_t, kMaxTagSize> tag{};
  size_t tagSize = 0;
  bool authentic = false;
  // When a padded message is decrypted, `authentic` says whether the padding is valid, and this is its
  // length.
  uint32_t padding = 0;

  // Returns the sub-piece of up to `limit` bytes that begins at `start`.
  Piece part(uint64_t start, uint64_t limit) const;
  void takeResults(const Piece& from) {
    tag = from.tag;
    authentic = from.authentic;
    padding = from.padding;
  }
};

struct Work {
  const Cipher& cipher;
  Direction direction;
  void* stream = nullptr;  // the caller's CUDA stream, if any
  bool wait = true;
  Framing framing = Framing::of(cipher, true, 0);  // padded only for a backend that pads

  bool givesVerdict() const {
    return (cipher.authenticated || framing.padded) && direction == Direction::Decrypt;
  }
  bool mustWait() const { return wait || cipher.authenticated || givesVerdict(); }
  bool isSerial() const { return cipher.mode == Mode::Cbc && direction == Direction::Encrypt; }
  uint64_t maxOutputSize(const Piece& piece) const {
    return piece.last ? framing.maxOutputSize(direction, piece.size) : piece.size;
  }
  // Whether a piece that has run failed its tag or padding check, so that its output must not be released.
  bool withholds(const Piece& piece) const { return givesVerdict() && piece.last && !piece.authentic; }
  // The output size of a piece that has run and has not failed.
  uint64_t writtenBy(const Piece& piece) const { return maxOutputSize(piece) - piece.padding; }
};

// A run that the caller need not wait for at once. Its pieces are whole messages in the backend's memory.
class Submission : public NonCopyable {
 public:
  virtual void start(const Work& work) = 0;
  // Waits, and gives the pieces their results.
  virtual void finish() = 0;

  std::vector<Piece> pieces;  // kept here, so that each batch need not map them afresh
};

// The kinds are in the order that `auto` prefers. Unknown is hardware that does not say whether it has memory
// of its own.
enum class DeviceKind { Discrete, Integrated, Unknown, Software, Cpu };

struct DeviceInfo {
  std::string backend;
  std::string variant;
  std::string name;
  DeviceKind kind;
  std::vector<std::string> caveats{};  // what the variant cannot protect on this device
  std::string detail{};                // how the variant works there, if that varies
  std::string video{};                 // what its video decoder can do, if it has one

  bool isHardware() const { return kind < DeviceKind::Software; }
};

class Backend;
using WorkerQueues = std::span<const std::unique_ptr<Backend>>;

class Backend : public NonCopyable {
 public:
  virtual const DeviceInfo& device() const = 0;
  virtual bool supports(const Cipher& cipher, Direction direction) const = 0;
  // Whether the backend does PKCS#7 padding. If not, engine/block_stream.cpp does it, one message at a time.
  virtual bool pads() const { return false; }
  // Throws PXC_ERROR_UNSUPPORTED.
  void checkSupports(const Cipher& cipher, Direction direction) const;

  // Throws, before anything has changed, if the caller must first do something to make the device usable.
  virtual void checkUsable() const {}

  // The one kind of memory that copy, zero and run take.
  virtual MemoryKind memoryKind() const = 0;
  // Throws if the device cannot access the caller's memory. Returns a surrounding range that it can access.
  virtual Extent checkReachable(Memory /*memory*/, uint64_t /*size*/) { return {}; }
  // Returns host memory as the device sees it, if the caller has pinned it all, and otherwise `host` itself.
  virtual Memory inPlace(Memory host, uint64_t /*size*/) { return host; }
  virtual std::unique_ptr<Buffer> allocate(uint64_t size) = 0;
  // Staging is used only if the backend's memory is not host memory.
  virtual Staging staging() { return {}; }
  // Returns more staging, for a PipelinedTransfer, or none if that would not help. The first call sets its
  // size.
  virtual Staging transferStaging(uint64_t /*size*/) { return {}; }
  virtual void copy(Memory to, Memory from, uint64_t size) = 0;
  virtual void zero(Memory memory, uint64_t size) = 0;

  // Keys and stream states must not outlive the backend.
  virtual std::unique_ptr<Key> importKey(KeyType type, ByteView secret) = 0;
  virtual std::unique_ptr<Key> deriveKey(KeyType type, const Key& parent, ByteView salt, ByteView info) = 0;
  virtual std::unique_ptr<StreamState> createStreamState() = 0;

  virtual uint64_t maxPieceSize() const { return UINT64_MAX; }
  virtual uint64_t maxSerialPieceSize() const { return maxPieceSize(); }
  // The largest part, up to `maxSize`, that the backend accepts and at which a message may be cut.
  uint64_t maxPartSize(const Work& work, uint64_t maxSize) const;
  // The pieces belong to different messages, so they may run in any order. The call blocks if
  // work.mustWait().
  virtual void run(const Work& work, std::span<Piece> pieces) = 0;
  // Waits for the work that `run` left queued.
  virtual void wait() {}
  // Likewise, and for the work on the caller's CUDA stream.
  virtual void waitForStream(void* /*stream*/) {}
  // Returns more backends on the same device, or none if that is unsupported. Each is for one thread while
  // this backend is idle, and shares its keys but not its stream states. The call first waits for this
  // backend's work, and for the work on the caller's stream.
  virtual WorkerQueues workerQueues(size_t /*count*/, void* /*stream*/) { return {}; }

  // The pieces that a Submission should have, or 0 if the backend has no submissions.
  virtual size_t piecesPerSubmission() const { return 0; }
  // Submissions with different indexes may be in flight together. Each lasts as long as the backend.
  virtual Submission* submission(size_t /*index*/) { return nullptr; }

  virtual std::unique_ptr<KeyAgreement> createKeyAgreement();
  // Returns a slot for runs of that many chunks, or null if the backend has no kernel for them.
  virtual std::unique_ptr<ChunkSlot> createChunkSlot(uint64_t chunkCount);
};

struct Variant {
  std::string name;
  std::function<std::unique_ptr<Backend>()> open;
  bool listed = true;  // an unlisted variant is one of many, which are opened only by name
};

// A device that has been found and not yet opened.
struct Candidate {
  DeviceInfo device;
  std::vector<Variant> variants{};  // the default first
  std::string unlisted{};           // the pattern of the unlisted variants' names
};

}  // namespace pxc
