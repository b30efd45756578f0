#include "core/cpu_backend.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>

#include <algorithm>
#include <cstring>

#include "core/host_crypto.h"
#include "core/secret.h"

namespace pxc::cpu {
namespace {

DeviceInfo describe() { return {"cpu", "openssl", "host processor", DeviceKind::Cpu, false}; }

// Locks a page of keys at a time, since a batch may have more keys than a process may lock pages.
class KeyPool {
 public:
  uint8_t* take() {
    if (free_.empty()) {
      const MutableBytes page = pages_.emplace_back(4096).bytes();
      free_.reserve(pages_.size() * page.size() / kMaxKeySize);
      for (size_t at = 0; at < page.size(); at += kMaxKeySize) free_.push_back(&page[at]);
    }
    uint8_t* slot = free_.back();
    free_.pop_back();
    return slot;
  }
  void giveBack(uint8_t* slot) {
    wipe({slot, kMaxKeySize});
    free_.push_back(slot);
  }

 private:
  std::vector<Secret> pages_;
  std::vector<uint8_t*> free_;
};

struct HostKey : Key {
  HostKey(KeyPool& from, size_t size) : pool(from), secret(from.take(), size) {}
  ~HostKey() override { pool.giveBack(secret.data()); }
  KeyPool& pool;
  MutableBytes secret;
};

MutableBytes secretOf(const Key& key) { return static_cast<const HostKey&>(key).secret; }

struct HostCarry : Carry {
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context{EVP_CIPHER_CTX_new()};
};

class HostBuffer : public Buffer {
 public:
  explicit HostBuffer(uint64_t size) : bytes_(size) {}
  Memory memory() const override { return Memory::host(bytes_.data()); }

 private:
  Bytes bytes_;
};

OSSL_PARAM octets(const char* name, ByteView bytes) {
  static uint8_t nothing = 0;  // OpenSSL refuses a null pointer even with no length
  uint8_t* data = bytes.empty() ? &nothing : const_cast<uint8_t*>(bytes.data());
  return OSSL_PARAM_construct_octet_string(name, data, bytes.size());
}

void update(EVP_CIPHER_CTX* context, uint8_t* output, const uint8_t* input, uint64_t size) {
  int written = 0;
  checkOpenSsl(EVP_CipherUpdate(context, output, &written, input, static_cast<int>(size)), "run the cipher");
}

void begin(EVP_CIPHER_CTX* context, const Work& work, const Piece& piece) {
  std::array<uint8_t, kMaxIvSize> iv{};
  std::copy(piece.iv.begin(), piece.iv.end(), iv.begin());
  if (piece.nonceMask != nullptr) {
    for (size_t i = 0; i < piece.iv.size(); ++i) iv[i] ^= secretOf(*piece.nonceMask)[i];
  }
  const int encrypt = work.direction == Direction::Encrypt ? 1 : 0;
  checkOpenSsl(
      EVP_CipherInit_ex2(context, EVP_get_cipherbyname(work.cipher.name), nullptr, nullptr, encrypt, nullptr),
      "find the cipher");
  if (work.cipher.authenticated) {
    checkOpenSsl(
        EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, static_cast<int>(piece.iv.size()), nullptr),
        "set the IV's size");
  }
  checkOpenSsl(EVP_CipherInit_ex2(context, nullptr, secretOf(*piece.key).data(), iv.data(), encrypt, nullptr),
               "set the key");
  wipe(iv);
  if (piece.aadSize > 0) update(context, nullptr, piece.aad.pointer(), piece.aadSize);
}

void transform(EVP_CIPHER_CTX* context, const Piece& piece) {
  Bytes discarded(piece.output ? 0 : std::min(piece.size, 64 * kKiB));
  const uint64_t step = piece.output ? kGiB : discarded.size();
  for (uint64_t done = 0; done < piece.size; done += step) {
    uint8_t* output = piece.output ? (piece.output + done).pointer() : discarded.data();
    update(context, output, (piece.input + done).pointer(), std::min(step, piece.size - done));
  }
  wipe(discarded);
}

void settleTag(EVP_CIPHER_CTX* context, Direction direction, Piece& piece) {
  std::array<uint8_t, EVP_MAX_BLOCK_LENGTH> rest{};
  int written = 0;
  const int tagSize = static_cast<int>(piece.tagSize);
  if (direction == Direction::Encrypt) {
    checkOpenSsl(EVP_CipherFinal_ex(context, rest.data(), &written), "finish the cipher");
    checkOpenSsl(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, tagSize, piece.tag.data()),
                 "make the tag");
  } else {
    checkOpenSsl(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, tagSize, piece.tag.data()),
                 "take the tag");
    piece.authentic = EVP_CipherFinal_ex(context, rest.data(), &written) == 1;
  }
}

class CpuBackend : public Backend {
 public:
  const DeviceInfo& device() const override { return device_; }
  bool supports(const Cipher& /*cipher*/) const override { return true; }
  MemoryKind memoryKind() const override { return MemoryKind::Host; }
  std::unique_ptr<Buffer> allocate(uint64_t size) override { return std::make_unique<HostBuffer>(size); }
  void copy(Memory to, Memory from, uint64_t size) override {
    std::memcpy(to.pointer(), from.pointer(), size);
  }
  void zero(Memory memory, uint64_t size) override { wipe({memory.pointer(), size}); }
  std::unique_ptr<Carry> createCarry() override { return std::make_unique<HostCarry>(); }

  std::unique_ptr<Key> importKey(KeyType type, ByteView secret) override {
    auto key = std::make_unique<HostKey>(pool_, type.size);
    copySecret(key->secret.data(), secret);
    return key;
  }

  std::unique_ptr<Key> deriveKey(KeyType type, const Key& parent, ByteView salt, ByteView info) override {
    const Owned<EVP_KDF, EVP_KDF_free> hkdf(EVP_KDF_fetch(nullptr, OSSL_KDF_NAME_HKDF, nullptr));
    const Owned<EVP_KDF_CTX, EVP_KDF_CTX_free> context(EVP_KDF_CTX_new(hkdf.get()));
    std::string digest = "SHA256";
    const std::array parameters = {OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, digest.data(), 0),
                                   octets(OSSL_KDF_PARAM_KEY, secretOf(parent)),
                                   octets(OSSL_KDF_PARAM_SALT, salt), octets(OSSL_KDF_PARAM_INFO, info),
                                   OSSL_PARAM_construct_end()};
    auto key = std::make_unique<HostKey>(pool_, type.size);
    checkOpenSsl(EVP_KDF_derive(context.get(), key->secret.data(), type.size, parameters.data()),
                 "derive a key");
    return key;
  }

  void run(const Work& work, std::span<Piece> pieces) override {
    HostCarry whole;
    for (Piece& piece : pieces) {
      EVP_CIPHER_CTX* context =
          (piece.carry != nullptr ? static_cast<HostCarry&>(*piece.carry) : whole).context.get();
      if (context == nullptr) throw std::bad_alloc();
      if (piece.first) begin(context, work, piece);
      transform(context, piece);
      if (piece.last && work.cipher.authenticated) settleTag(context, work.direction, piece);
    }
  }

 private:
  DeviceInfo device_ = describe();
  KeyPool pool_;
};

}  // namespace

std::unique_ptr<Backend> createBackend() { return std::make_unique<CpuBackend>(); }

std::vector<Candidate> findDevices() { return {{describe(), createBackend}}; }

}  // namespace pxc::cpu
