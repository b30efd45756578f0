#include "vault/store/header.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/error.h"
#include "base/host_crypto.h"
#include "vault/engine/software/aead.h"
#include "vault/protocol/key.h"

namespace pxc::vault {
namespace {

constexpr uint64_t kStoreVersion = 2;
constexpr size_t kSaltSize = 32;

constexpr size_t kVersionAt = kStoreMagic.size();
constexpr size_t kCostAt = kVersionAt + 2;
constexpr size_t kSaltAt = kCostAt + 3;
constexpr size_t kNonceAt = kSaltAt + kSaltSize;
constexpr size_t kMasterKeyAt = kNonceAt + kAeadNonceSize;
constexpr size_t kTagAt = kMasterKeyAt + kMasterKeySize;
static_assert(kTagAt + kAeadTagSize == kStoreHeaderSize);

constexpr uint64_t kMaxScryptMemory = kGiB;

Secret stretch(ByteView passphrase, ByteView header) {
  const ScryptCost cost = costOf(header);
  Secret key(32);
  scrypt(passphrase, header.subspan(kSaltAt, kSaltSize), cost.logN, cost.r, cost.p, 2 * kMaxScryptMemory,
         key.bytes());
  return key;
}

// Give it the header with version 1, since a daemon changes the version and does not have the passphrase.
Aead headerAead(const Secret& key, ByteView header) {
  return {key.view(), header.subspan(kNonceAt, kAeadNonceSize), header.first(kMasterKeyAt)};
}

}  // namespace

Bytes makeStoreHeader(ByteView masterKey, ByteView passphrase, ScryptCost cost) {
  if (passphrase.empty())
    fail(PXC_ERROR_ARGUMENT, "an empty passphrase would protect nothing; choose a long one");
  Bytes header;
  append(header, viewOf(kStoreMagic));
  appendBigEndian(header, 1, kCostAt - kVersionAt);
  append(header, std::array{cost.logN, cost.r, cost.p});
  header.resize(kStoreHeaderSize);
  const MutableBytes fields = header;
  fillRandom(fields.subspan(kSaltAt, kSaltSize + kAeadNonceSize));
  headerAead(stretch(passphrase, header), header)
      .encrypt(masterKey, fields.subspan(kMasterKeyAt, kMasterKeySize), fields.subspan(kTagAt));
  return header;
}

Bytes withStoreVersion(ByteView header, uint16_t version) {
  Bytes changed(header.begin(), header.begin() + kVersionAt);
  appendBigEndian(changed, version, kCostAt - kVersionAt);
  append(changed, header.subspan(kCostAt, kStoreHeaderSize - kCostAt));
  return changed;
}

void checkStoreVersion(ByteView file) {
  const bool isStore =
      file.size() >= kCostAt && std::ranges::equal(file.first(kVersionAt), viewOf(kStoreMagic));
  const uint64_t version = isStore ? readBigEndian(file.first(kCostAt).subspan(kVersionAt)) : 0;
  if (version == 0) {
    fail(PXC_ERROR_FORMAT,
         "the file is not a vault's store, or its start is damaged; check the path, or restore a copy");
  }
  if (version > kStoreVersion) {
    fail(PXC_ERROR_VERSION, "the store has version {}, and this release reads up to {}; upgrade pixelcrypt",
         version, kStoreVersion);
  }
}

bool isVaultStore(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  std::string start(kStoreMagic.size(), '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == kStoreMagic;
}

ScryptCost costOf(ByteView header) {
  const ScryptCost cost{header[kCostAt], header[kCostAt + 1], header[kCostAt + 2]};
  // RFC 7914 wants N below 2^(16 r). The rest keeps a forged header from taking all memory, or hours.
  if (cost.logN < 1 || cost.logN >= std::min(16 * cost.r, 32) || cost.p < 1 || cost.p > 16 ||
      (uint64_t{128} << cost.logN) * cost.r > kMaxScryptMemory) {
    fail(PXC_ERROR_FORMAT,
         "the store's scrypt cost (N = 2^{}, r = {}, p = {}) is out of bounds; restore a copy", cost.logN,
         cost.r, cost.p);
  }
  return cost;
}

Secret masterKeyOf(ByteView header, ByteView passphrase) {
  Secret masterKey(kMasterKeySize);
  const Bytes associated = withStoreVersion(header, 1);
  if (!headerAead(stretch(passphrase, header), associated)
           .decrypt(header.subspan(kMasterKeyAt, kMasterKeySize), header.subspan(kTagAt, kAeadTagSize),
                    masterKey.bytes())) {
    fail(PXC_ERROR_WRONG_KEY, "the passphrase is wrong; give the one that was last set for this store");
  }
  return masterKey;
}

}  // namespace pxc::vault
