#include "age/host/aead.h"

#include "base/host_crypto.h"
#include "base/secret.h"

namespace pxc::age {

Aead::Aead(ByteView key) : context_(allocated(EVP_CIPHER_CTX_new())) {
  checkOpenSsl(EVP_CipherInit_ex2(context_.get(), EVP_chacha20_poly1305(), key.first(kDerivedKeySize).data(),
                                  nullptr, 1, nullptr),
               "set the key");
}

void Aead::crypt(const ChunkNonce& nonce, bool isSealing, ByteView from, MutableBytes to) {
  checkOpenSsl(EVP_CipherInit_ex2(context_.get(), nullptr, nullptr, nonce.data(), isSealing ? 1 : 0, nullptr),
               "set the nonce");
  if (from.empty()) return;
  int written = 0;
  checkOpenSsl(EVP_CipherUpdate(context_.get(), to.first(from.size()).data(), &written, from.data(),
                                static_cast<int>(from.size())),
               "run ChaCha20-Poly1305");
}

bool Aead::finish() {
  uint8_t nothing = 0;
  int written = 0;
  return EVP_CipherFinal_ex(context_.get(), &nothing, &written) == 1;
}

void Aead::seal(const ChunkNonce& nonce, ByteView plaintext, MutableBytes to) {
  crypt(nonce, true, plaintext, to);
  checkOpenSsl(finish() ? 1 : 0, "make a tag");
  uint8_t* tag = to.subspan(plaintext.size(), kChunkTagSize).data();
  checkOpenSsl(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_GET_TAG, kChunkTagSize, tag), "give a tag");
}

bool Aead::open(const ChunkNonce& nonce, ByteView sealed, MutableBytes to) {
  if (sealed.size() < kChunkTagSize) return false;
  const ByteView ciphertext = sealed.first(sealed.size() - kChunkTagSize);
  crypt(nonce, false, ciphertext, to);
  auto* tag = const_cast<uint8_t*>(sealed.last(kChunkTagSize).data());
  checkOpenSsl(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_SET_TAG, kChunkTagSize, tag), "take a tag");
  if (finish()) return true;
  wipe(to.first(ciphertext.size()));
  return false;
}

}  // namespace pxc::age
