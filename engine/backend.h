// What a backend provides: memory, keys and kernels. Arguments are checked above it, and it is used by one
// thread at a time.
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

class KeyAgreement;

enum class MemoryKind { None, Host, Cuda, Vulkan, Gl };

struct Memory {
  MemoryKind kind = MemoryKind::None;
  uint64_t handle = 0;  // the buffer, for memory that has no addresses
  uint64_t offset = 0;  // otherwise the address

  static Memory host(const void* pointer) {
    return {MemoryKind::Host, 0, reinterpret_cast<uintptr_t>(pointer)};
  }
  explicit operator bool() const { return kind != MemoryKind::None; }
  bool operator==(const Memory&) const = default;
  Memory operator+(uint64_t bytes) const { return {kind, handle, offset + bytes}; }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  uint8_t* pointer() const { return reinterpret_cast<uint8_t*>(offset); }
};

// Addresses.
struct Extent {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool holds(uint64_t start, uint64_t size) const { return begin <= start && start + size <= end; }
};

class Buffer : public NonCopyable {
 public:
  virtual Memory memory() const = 0;
};

// Pinned host memory that the device reaches too. Whoever fills it wipes it.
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

// What a message remembers from one piece to the next.
class StreamState : public NonCopyable {};

// All of a message, or a run of its bytes that starts and ends anywhere. Only the last may end inside a
// unit of its framing.
struct Piece {
  const Key* key = nullptr;
  ByteView iv{};
  const Key* nonceMask = nullptr;  // XORed into a 12-byte IV on the device
  Memory aad{};                    // read with the first piece
  uint64_t aadSize = 0;
  Memory input{};
  Memory output{};  // none: only authenticate
  uint64_t size = 0;
  uint64_t position = 0;  // in the message
  bool first = true;
  bool last = true;
  StreamState* carry = nullptr;  // needed unless the piece is both first and last

  // With the last piece, encryption writes the tag; decryption reads it and gives the verdict.
  std::array<uint8_t, kMaxTagSize> tag{};
  size_t tagSize = 0;
  bool authentic = false;
  // Likewise with padding: the verdict is on that, and this is its length.
  uint32_t padding = 0;

  // Up to `limit` of its bytes.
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
  void* stream = nullptr;  // the caller's, on a backend that has streams
  bool wait = true;
  Framing framing = Framing::of(cipher, true, 0);  // padded only for a backend that pads

  bool givesVerdict() const {
    return (cipher.authenticated || framing.padded) && direction == Direction::Decrypt;
  }
  bool mustWait() const { return wait || cipher.authenticated || givesVerdict(); }
  bool isSerial() const { return cipher.mode == Mode::Cbc && direction == Direction::Encrypt; }
  uint64_t roomFor(const Piece& piece) const {
    return piece.last ? framing.room(direction, piece.size) : piece.size;
  }
  // Once it has run.
  bool withholds(const Piece& piece) const { return givesVerdict() && piece.last && !piece.authentic; }
  // Once it has run, and has passed.
  uint64_t writtenBy(const Piece& piece) const { return roomFor(piece) - piece.padding; }
};

// In the order that `auto` prefers. Unknown is hardware that does not say whether it has memory of its own.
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
using Siblings = std::span<const std::unique_ptr<Backend>>;

class Backend : public NonCopyable {
 public:
  virtual const DeviceInfo& device() const = 0;
  virtual bool supports(const Cipher& cipher, Direction direction) const = 0;
  // Otherwise engine/block_stream.cpp pads for it, one message at a time.
  virtual bool pads() const { return false; }
  // Throws PXC_ERROR_UNSUPPORTED.
  void checkSupports(const Cipher& cipher, Direction direction) const;

  // Throws, before anything has changed, if the caller must first do something to make the device usable.
  virtual void checkUsable() const {}

  // The one kind of memory that copy, zero and run take.
  virtual MemoryKind memoryKind() const = 0;
  // Throws if memory that a caller brought is out of the device's reach. Returns more that is within it.
  virtual Extent checkReachable(Memory /*memory*/, uint64_t /*size*/) { return {}; }
  // Host memory as the device sees it, if the caller has pinned it all. Otherwise the same memory.
  virtual Memory inPlace(Memory host, uint64_t /*size*/) { return host; }
  virtual std::unique_ptr<Buffer> allocate(uint64_t size) = 0;
  // Used only if the backend's memory is not host memory.
  virtual Staging staging() { return {}; }
  // More of it, for a Relay; it keeps the size that is first asked for. None if it would not help.
  virtual Staging relayStaging(uint64_t /*size*/) { return {}; }
  virtual void copy(Memory to, Memory from, uint64_t size) = 0;
  virtual void zero(Memory memory, uint64_t size) = 0;

  // Keys and carries must not outlive the backend.
  virtual std::unique_ptr<Key> importKey(KeyType type, ByteView secret) = 0;
  virtual std::unique_ptr<Key> deriveKey(KeyType type, const Key& parent, ByteView salt, ByteView info) = 0;
  virtual std::unique_ptr<StreamState> createStreamState() = 0;

  virtual uint64_t maxPieceSize() const { return UINT64_MAX; }
  virtual uint64_t maxSerialPieceSize() const { return maxPieceSize(); }
  // The longest that it takes, up to `most`, at which a message may be cut.
  uint64_t maxPartSize(const Work& work, uint64_t most) const;
  // The pieces belong to different messages, so they may be worked on in any order. It waits if the work
  // must.
  virtual void run(const Work& work, std::span<Piece> pieces) = 0;
  // For what was run without waiting.
  virtual void wait() {}
  // More ways into the device, with this backend's keys but not its carries, each for a thread of its own
  // while this one is idle. None if it has none. First waits for its own work, and for that on the caller's
  // stream.
  virtual Siblings siblings(size_t /*count*/, void* /*stream*/) { return {}; }

  virtual std::unique_ptr<KeyAgreement> createKeyAgreement();
};

struct Variant {
  std::string name;
  std::function<std::unique_ptr<Backend>()> open;
  bool listed = true;  // otherwise it is one of many, which are opened only by name
};

// A device that has been found and not yet opened.
struct Candidate {
  DeviceInfo device;
  std::vector<Variant> variants{};  // the default first
  std::string unlisted{};           // the pattern of those names
};

}  // namespace pxc
