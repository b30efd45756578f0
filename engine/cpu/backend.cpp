#include "engine/cpu/backend.h"

#include <openssl/evp.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/host_crypto.h"
#include "base/secret.h"
#include "engine/cpu/key_agreement.h"
#include "engine/host_keys.h"

namespace pxc::cpu {
namespace {

DeviceInfo describe() { return {"cpu", "openssl", "host processor", DeviceKind::Cpu}; }

struct HostStreamState : StreamState {
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context{allocated(EVP_CIPHER_CTX_new())};
};

class HostBuffer : public Buffer {
 public:
  explicit HostBuffer(uint64_t size) : bytes_(allocated(calloc(size, 1))) {}
  Memory memory() const override { return Memory::host(bytes_.get()); }

 private:
  // This uses calloc, because the caller chooses the size, and under a sanitizer a failed `new` aborts.
  Owned<void, free> bytes_;
};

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
  if (work.cipher.takesWholeBlocks())
    checkOpenSsl(EVP_CIPHER_CTX_set_padding(context, 0), "turn padding off");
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

// OpenSSL takes one sector for each IV.
void transformSectors(EVP_CIPHER_CTX* context, uint64_t sectorSize, const Piece& piece) {
  for (uint64_t done = 0; done < piece.size; done += sectorSize) {
    Block number{};
    std::ranges::copy(piece.iv, number.begin());
    number = advanced(Mode::Xts, number, (piece.position + done) / sectorSize);
    checkOpenSsl(EVP_CipherInit_ex2(context, nullptr, nullptr, number.data(), -1, nullptr), "set the sector");
    update(context, (piece.output + done).pointer(), (piece.input + done).pointer(),
           std::min(sectorSize, piece.size - done));
  }
}

void finishTag(EVP_CIPHER_CTX* context, Direction direction, Piece& piece) {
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
  bool supports(const Cipher& /*cipher*/, Direction /*direction*/) const override { return true; }
  MemoryKind memoryKind() const override { return MemoryKind::Host; }
  std::unique_ptr<Buffer> allocate(uint64_t size) override { return std::make_unique<HostBuffer>(size); }
  void copy(Memory to, Memory from, uint64_t size) override {
    std::memcpy(to.pointer(), from.pointer(), size);
  }
  void zero(Memory memory, uint64_t size) override { wipe({memory.pointer(), size}); }
  std::unique_ptr<StreamState> createStreamState() override { return std::make_unique<HostStreamState>(); }

  std::unique_ptr<Key> importKey(KeyType type, ByteView secret) override {
    return keys_.import(type, secret);
  }
  std::unique_ptr<Key> deriveKey(KeyType type, const Key& parent, ByteView salt, ByteView info) override {
    return keys_.derive(type, parent, salt, info);
  }

  std::unique_ptr<KeyAgreement> createKeyAgreement() override { return createHostAgreement(keys_); }

  void run(const Work& work, std::span<Piece> pieces) override {
    HostStreamState whole;
    for (Piece& piece : pieces) {
      EVP_CIPHER_CTX* context =
          (piece.streamState != nullptr ? static_cast<HostStreamState&>(*piece.streamState) : whole)
              .context.get();
      if (piece.first) begin(context, work, piece);
      if (work.cipher.mode == Mode::Xts) {
        transformSectors(context, work.framing.unit, piece);
      } else {
        transform(context, piece);
      }
      if (piece.last && work.cipher.authenticated) finishTag(context, work.direction, piece);
    }
  }

 private:
  DeviceInfo device_ = describe();
  HostKeys keys_;
};

}  // namespace

std::unique_ptr<Backend> createBackend() { return std::make_unique<CpuBackend>(); }

std::vector<Candidate> findDevices() { return {{describe(), {{describe().variant, createBackend}}}}; }

}  // namespace pxc::cpu
