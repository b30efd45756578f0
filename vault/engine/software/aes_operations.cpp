#include "vault/engine/software/aes_operations.h"

#include <cstring>

#include "base/error.h"
#include "base/host_crypto.h"
#include "base/owned.h"
#include "base/secret.h"
#include "vault/engine/software/aead.h"
#include "vault/protocol/ring.h"

namespace pxc::vault {
namespace {

const EVP_CIPHER* aesCipher(ByteView key, const char* mode) {
  return allocated(EVP_get_cipherbyname(fmt::format("aes-{}-{}", 8 * key.size(), mode).c_str()));
}

class BlockCipher {
 public:
  BlockCipher(ByteView key, const char* mode, const uint8_t* iv, bool encrypting) {
    checkOpenSsl(
        EVP_CipherInit_ex2(context_.get(), aesCipher(key, mode), key.data(), iv, encrypting ? 1 : 0, nullptr),
        "set the key");
    EVP_CIPHER_CTX_set_padding(context_.get(), 0);
  }

  void apply(MutableBytes text) const {
    int written = 0;
    checkOpenSsl(
        EVP_CipherUpdate(context_.get(), text.data(), &written, text.data(), static_cast<int>(text.size())),
        "run AES");
  }

 private:
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context_{allocated(EVP_CIPHER_CTX_new())};
};

}  // namespace

ItemStatus runCbc(ByteView key, bool encrypting, MutableBytes item) {
  if (item.empty() || item.size() % kCbcBlockSize != 0) return ItemStatus::Malformed;
  BlockCipher(key, "cbc", item.data(), encrypting).apply(item.subspan(kCbcBlockSize));
  return ItemStatus::Done;
}

ItemStatus runGcm(ByteView key, bool encrypting, MutableBytes item) {
  if (item.size() < sizeof(GcmHeader)) return ItemStatus::Malformed;
  auto& header = *reinterpret_cast<GcmHeader*>(item.data());
  const MutableBytes body = item.subspan(sizeof header);
  const uint64_t textStart = roundUp(header.associatedSize, 16);
  if (textStart > body.size()) return ItemStatus::Malformed;
  const MutableBytes text = body.subspan(textStart);
  const Aead gcm{key, header.nonce, body.first(header.associatedSize), aesCipher(key, "gcm")};
  if (encrypting) {
    gcm.encrypt(text, text, header.tag);
    return ItemStatus::Done;
  }
  Bytes plaintext(text.size());
  if (!gcm.decrypt(text, header.tag, plaintext)) return ItemStatus::Inauthentic;
  copySecret(text.data(), plaintext);
  wipe(plaintext);
  return ItemStatus::Done;
}

// OpenSSL's own key wrap does not give the bare function W.
ItemStatus runKeyWrap(ByteView key, bool wrapping, MutableBytes item) {
  if (item.size() < size_t{2} * kSemiblockSize || item.size() > kMaxKeyWrapItemSize ||
      item.size() % kSemiblockSize != 0)
    return ItemStatus::Malformed;
  const BlockCipher aes(key, "ecb", nullptr, wrapping);
  const size_t count = item.size() / kSemiblockSize - 1;
  const size_t steps = count == 1 ? 1 : 6 * count;
  std::array<uint8_t, size_t{2} * kSemiblockSize> block{};
  std::memcpy(block.data(), item.data(), kSemiblockSize);
  for (size_t done = 0; done < steps; ++done) {
    const size_t step = wrapping ? done : steps - 1 - done;
    const size_t counter = count == 1 ? 0 : step + 1;
    uint8_t* semiblock = &item[(1 + step % count) * kSemiblockSize];
    std::memcpy(&block[kSemiblockSize], semiblock, kSemiblockSize);
    if (wrapping) aes.apply(block);
    block[6] ^= static_cast<uint8_t>(counter >> 8);
    block[7] ^= static_cast<uint8_t>(counter);
    if (!wrapping) aes.apply(block);
    std::memcpy(semiblock, &block[kSemiblockSize], kSemiblockSize);
  }
  std::memcpy(item.data(), block.data(), kSemiblockSize);
  wipe(block);
  return ItemStatus::Done;
}

}  // namespace pxc::vault
