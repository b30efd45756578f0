// The memory that a client and the daemon share. docs/vault-protocol.md describes version 1, in which nothing
// may change but for new operations. The shield includes this, so it needs no library.
#pragma once

#include <pixelcrypt/vault.h>

#include <array>
#include <atomic>
#include <cstring>

#include "base/bytes.h"
#include "vault/protocol/page.h"

namespace pxc::vault {

constexpr uint32_t kGreetingMagic = 0x50584356;  // "PXCV"
constexpr uint16_t kProtocolVersion = 1;

enum class Operation : uint32_t {
  // Batches of messages.
  SignRsa = 1,
  SignEcdsa = 2,
  DecryptOaep = 3,
  EncryptCbc = 4,
  DecryptCbc = 5,
  DecryptPkcs1 = 6,
  SignEd25519 = 7,
  Mac = 8,
  Derive = 9,
  EncryptGcm = 10,
  DecryptGcm = 11,
  WrapKey = 12,
  UnwrapKey = 13,
  RewrapFileKey = 14,
  // Queries.
  Find = 32,
  List = 33,
  Status = 34,
  Metrics = 35,
  ListObjects = 36,
  // Changes to the store.
  Import = 64,
  Generate = 65,
  Delete = 66,
  Grant = 67,
  Revoke = 68,
  WriteObjects = 69,
  // Changes to session keys, which are not stored, and end with the connection that made them.
  ImportSessionKey = 70,
  GenerateSessionKey = 71,
  DropSessionKey = 72,
  // Requests of a shielded process.
  Enrol = 96,
  CreateForkToken = 97,
  SealPages = 98,
  OpenPages = 99,
  // A request of root or the daemon's user.
  Stop = 128,
};

constexpr uint32_t kLastBatchOperation = 14;
constexpr bool isBatch(Operation operation) {
  return operation >= Operation::SignRsa && static_cast<uint32_t>(operation) <= kLastBatchOperation;
}
constexpr bool isCbc(Operation operation) {
  return operation == Operation::EncryptCbc || operation == Operation::DecryptCbc;
}
constexpr bool isGcm(Operation operation) {
  return operation == Operation::EncryptGcm || operation == Operation::DecryptGcm;
}
constexpr bool isRsaDecryption(Operation operation) {
  return operation == Operation::DecryptOaep || operation == Operation::DecryptPkcs1;
}
constexpr bool isChange(Operation operation) {
  return operation >= Operation::Import && operation <= Operation::DropSessionKey;
}
constexpr bool isImport(Operation operation) {
  return operation == Operation::Import || operation == Operation::ImportSessionKey;
}
constexpr bool isGeneration(Operation operation) {
  return operation == Operation::Generate || operation == Operation::GenerateSessionKey;
}

constexpr bool isPaging(Operation operation) {
  return operation == Operation::SealPages || operation == Operation::OpenPages;
}

constexpr uint32_t kRingSlots = 64;
constexpr uint32_t kMaxEntries = 1024;
constexpr uint32_t kMaxParameterSize = 2048;
constexpr uint32_t kRingDataSize = 544 * kKiB;
constexpr uint32_t kCbcBlockSize = 16;
constexpr uint32_t kMaxLabelSize = 1024;
constexpr uint32_t kMaxPages = kMaxParameterSize / sizeof(PageLabel);

// A single-use token with which a forked child's connection inherits a shielded process's pages.
using ForkToken = std::array<uint8_t, 16>;

// Both the client and the daemon report these errors, and their texts must not differ.
constexpr const char* kDecryptionFailure = "the ciphertext does not decrypt with this key and padding";
constexpr const char* kInauthentic =
    "the ciphertext has been changed, or is for another key or other associated data";
constexpr const char* kOutputTooSmall = "the output buffer is too small; raise output_size";

struct RequestHeader {
  Operation operation;
  uint32_t count;  // a batch's entries, the pages, or the bytes of an import's material or of objects
  uint32_t parameterSize;
};

struct AnswerHeader {
  uint32_t status;  // for the whole request; there are results only if it is PXC_OK
  uint32_t size;    // the size of a query's answer, which is in the data
};

// The entries' bytes follow one another in the data, and each result replaces its input.
struct Entry {
  pxc_vault_key key;
  uint32_t size;      // with what goes in front: CBC's IV, or GCM's associated data and nonce
  uint32_t capacity;  // for the result

  constexpr uint64_t span() const { return roundUp(size > capacity ? size : capacity, 16); }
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
  std::array<char, 1000> reason;  // the first failure's message, zero-terminated
  std::array<uint8_t, kMaxParameterSize> parameters;
  std::array<Entry, kMaxEntries> entries;
  std::array<Result, kMaxEntries> results;
  alignas(4096) std::array<uint8_t, kRingDataSize> data;

  // Pages lie in the data, and their labels in the parameters.
  uint8_t* page(size_t index) { return &data[index * kPageSize]; }
  PageLabel label(size_t index) const {
    PageLabel copy;
    std::memcpy(&copy, &parameters[index * sizeof copy], sizeof copy);
    return copy;
  }
  void setLabel(size_t index, const PageLabel& label) {
    std::memcpy(&parameters[index * sizeof label], &label, sizeof label);
  }
};

struct Ring {
  // Has a bit for each slot. The client sets it, and whichever side clears it owns the request.
  alignas(128) std::atomic<uint64_t> submitted;
  // Set while the daemon does not watch this ring. The client that clears it rings the doorbell.
  alignas(128) std::atomic<uint32_t> wantsDoorbell;
  std::array<RingSlot, kRingSlots> slots;
};

static_assert(sizeof(RingSlot) == 28 * kKiB + kRingDataSize && sizeof(Ring) == 4096 + 64 * sizeof(RingSlot));
static_assert(std::atomic<uint64_t>::is_always_lock_free);

}  // namespace pxc::vault
