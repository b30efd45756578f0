#include "vault/engine/software/aead.h"

#include <openssl/err.h>

#include "base/host_crypto.h"
#include "base/secret.h"
#include "vault/algorithms/openssl.h"

namespace pxc::vault {
namespace {

using AeadContext = Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free>;

// Processes the associated data and the text, and leaves the tag to the caller.
AeadContext runAead(const Aead& aead, bool encrypting, ByteView from, MutableBytes to) {
  AeadContext context(allocated(EVP_CIPHER_CTX_new()));
  checkOpenSsl(EVP_CipherInit_ex2(context.get(), aead.cipher, aead.key.data(), aead.nonce.data(),
                                  encrypting ? 1 : 0, nullptr),
               "set the key");
  const auto update = [&](ByteView input, uint8_t* output) {
    if (input.empty()) return;
    int written = 0;
    checkOpenSsl(
        EVP_CipherUpdate(context.get(), output, &written, input.data(), static_cast<int>(input.size())),
        "run a cipher");
  };
  update(aead.associated, nullptr);
  update(from, to.data());
  return context;
}

int finishAead(const AeadContext& context) {
  uint8_t nothing = 0;
  int written = 0;
  return EVP_CipherFinal_ex(context.get(), &nothing, &written);
}

}  // namespace

void Aead::encrypt(ByteView plaintext, MutableBytes ciphertext, MutableBytes tag) const {
  const AeadContext context = runAead(*this, true, plaintext, ciphertext);
  checkOpenSsl(finishAead(context), "make a tag");
  checkOpenSsl(EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_AEAD_GET_TAG, kAeadTagSize, tag.data()),
               "give a tag");
}

bool Aead::decrypt(ByteView ciphertext, ByteView tag, MutableBytes plaintext) const {
  const AeadContext context = runAead(*this, false, ciphertext, plaintext);
  checkOpenSsl(EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_AEAD_SET_TAG, kAeadTagSize,
                                   const_cast<uint8_t*>(tag.data())),
               "take a tag");
  if (finishAead(context) == 1) return true;
  ERR_clear_error();
  wipe(plaintext);
  return false;
}

}  // namespace pxc::vault
