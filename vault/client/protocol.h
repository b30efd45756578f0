// What a client and the daemon share: two greetings on the socket, and then a ring. docs/vault.md describes
// version 1, in which nothing may change but for new operations.
#pragma once

#include <pixelcrypt/vault.h>
#include <sys/un.h>

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <string>

#include "core/bytes.h"
#include "core/file.h"

namespace pxc::vault {

using Clock = std::chrono::steady_clock;

constexpr uint16_t kProtocolVersion = 1;
constexpr const char* kDefaultSocket = "/run/pixelcrypt/vault.sock";

enum class Operation : uint32_t {
  // Batches of messages.
  SignRsa = 1,
  SignEcdsa = 2,
  DecryptOaep = 3,
  EncryptCbc = 4,
  DecryptCbc = 5,
  // Questions.
  Find = 32,
  List = 33,
  Status = 34,
  Metrics = 35,
  // Changes to the store.
  Import = 64,
  Generate = 65,
  Delete = 66,
  Grant = 67,
  Revoke = 68,
};

constexpr uint32_t kLastBatchOperation = 5;
constexpr bool isBatch(Operation operation) {
  return operation >= Operation::SignRsa && static_cast<uint32_t>(operation) <= kLastBatchOperation;
}
constexpr bool isCbc(Operation operation) {
  return operation == Operation::EncryptCbc || operation == Operation::DecryptCbc;
}
constexpr bool isChange(Operation operation) {
  return operation >= Operation::Import && operation <= Operation::Revoke;
}

constexpr uint32_t kRingSlots = 64;
constexpr uint32_t kMostEntries = 1024;
constexpr uint32_t kMostParameterSize = 2048;
constexpr uint32_t kRingDataSize = 544 * kKiB;
constexpr uint32_t kCbcBlockSize = 16;
constexpr uint32_t kMostLabelSize = 1024;

// Either side may find these, and they must not differ.
constexpr const char* kOaepFailure = "the ciphertext does not decrypt with this key, hash and label";
constexpr const char* kTooLittleRoom = "the output has too little room; raise output_size";

struct RequestHeader {
  Operation operation;
  uint32_t count;  // of a batch's entries, or of the bytes of an import's material
  uint32_t parameterSize;
};

struct AnswerHeader {
  uint32_t status;  // of the whole request. Unless it is PXC_OK, there are no results
  uint32_t size;    // of a question's answer, in the data
};

// The entries' bytes follow one another in the data, and each result replaces its input.
struct Entry {
  pxc_vault_key key;
  uint32_t size;  // for CBC, with the IV in front
  uint32_t room;  // for the result

  constexpr uint64_t span() const { return roundUp(size > room ? size : room, 16); }
};

struct Result {
  uint32_t status;
  uint32_t size;
};

enum class SlotState : uint32_t { Submitted = 1, Awaited = 2, Answered = 3 };

struct alignas(4096) RingSlot {
  std::atomic<SlotState> state;  // a futex, on which the client sleeps while it is Awaited
  RequestHeader request;
  AnswerHeader answer;
  std::array<char, 1000> reason;  // for the first failure, and ended by a zero
  std::array<uint8_t, kMostParameterSize> parameters;
  std::array<Entry, kMostEntries> entries;
  std::array<Result, kMostEntries> results;
  alignas(4096) std::array<uint8_t, kRingDataSize> data;
};

struct Ring {
  // A bit for each slot. The client sets it, and whichever side clears it has the request.
  alignas(128) std::atomic<uint64_t> submitted;
  // Set while the daemon does not watch this ring. The client that clears it rings the doorbell.
  alignas(128) std::atomic<uint32_t> wantsDoorbell;
  std::array<RingSlot, kRingSlots> slots;
};

static_assert(sizeof(RingSlot) == 28 * kKiB + kRingDataSize && sizeof(Ring) == 4096 + 64 * sizeof(RingSlot));
static_assert(std::atomic<uint64_t>::is_always_lock_free);

struct UnmapRing {
  void operator()(Ring* ring) const;
};
using MappedRing = std::unique_ptr<Ring, UnmapRing>;
// Forked children and core dumps are left without it.
MappedRing mapRing(const File& memory);

// Returns after the time, at a signal, or once the slot is not Awaited.
void sleepOn(RingSlot& slot, Clock::duration most);
void wakeSleeper(RingSlot& slot);
// One turn of a busy wait. Now and then it gives way, in case the other side needs this core.
void spin(uint32_t turn);

struct Hello {
  uint16_t oldestVersion = kProtocolVersion;
  uint16_t newestVersion = kProtocolVersion;
};

// Comes with the descriptors of the ring and its doorbell, unless it is a refusal.
struct Welcome {
  uint16_t version = kProtocolVersion;
  pxc_status status = PXC_OK;
  std::array<uint32_t, kLastBatchOperation> mostEntries{};

  uint32_t mostEntriesOf(Operation operation) const {
    return mostEntries.at(static_cast<uint32_t>(operation) - 1);
  }
};

constexpr size_t kMostGreetingSize = 256;
Bytes encode(const Hello& hello);
Bytes encode(const Welcome& welcome);
// Both pass over what a later release adds at the end, and throw PXC_ERROR_FORMAT.
Hello decodeHello(ByteView bytes);
Welcome decodeWelcome(ByteView bytes);

// PXC_ERROR_INTERNAL if no status can have that number.
pxc_status statusOfNumber(uint32_t number);
// Throws PXC_ERROR_ARGUMENT if the path does not fit.
sockaddr_un socketAddress(const std::string& path);
// Of the kind that both sides use. It does not block.
File newSocket();
// 0, or the errno.
int connectTo(const File& socket, const std::string& path);

}  // namespace pxc::vault
