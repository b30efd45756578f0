// Batches for the vault, and checks of their results with OpenSSL.
#pragma once

#include "tests/support/vault/running_vault.h"
#include "vault/algorithms/openssl.h"

namespace pxc::test {

constexpr pxc_vault_signing kEcdsaSha256{sizeof(pxc_vault_signing), PXC_VAULT_ECDSA_DER, PXC_VAULT_SHA256};
constexpr pxc_vault_signing kPkcs1Sha256{sizeof(pxc_vault_signing), PXC_VAULT_RSA_PKCS1, PXC_VAULT_SHA256};

// Each message is worked on in place, in a buffer of its own.
class MessageBatch : public NonCopyable {
 public:
  MessageBatch() = default;
  // Makes a batch of different digests, which use the keys in rotation.
  MessageBatch(const std::vector<pxc_vault_key>& keys, size_t count, size_t digestSize = 32);

  pxc_vault_message& add(pxc_vault_key key, Bytes input, size_t capacity = PXC_VAULT_MAX_SIGNATURE);
  pxc_vault_message* data() { return messages_.data(); }
  size_t size() const { return messages_.size(); }
  pxc_vault_message& operator[](size_t i) { return messages_.at(i); }
  const Bytes& input(size_t i) const { return inputs_.at(i); }
  Bytes output(size_t i) const {
    return {messages_.at(i).output, messages_[i].output + messages_[i].output_size};
  }
  bool isUntouched(size_t i) const;
  // Returns that message's initial IV.
  static Bytes firstIv(size_t i) { return randomBytes(16, i); }

  pxc_status sign(pxc_vault* vault, const pxc_vault_signing& signing) {
    return pxc_vault_sign(vault, &signing, data(), size());
  }

 private:
  std::vector<pxc_vault_message> messages_;
  std::vector<Bytes> inputs_;
  std::vector<Bytes> buffers_;
};

class PublicHalf {
 public:
  explicit PublicHalf(const pxc_vault_key_info& info);
  bool verifies(const pxc_vault_signing& signing, ByteView digest, Bytes signature) const;
  Bytes encrypt(const pxc_vault_oaep& oaep, ByteView plaintext) const;

 private:
  vault::OpenSslKey key_;
};

// Returns whether the socket accepted the message.
bool sendWithDescriptor(int socket, ByteView bytes, int descriptor);

// Whether the text is lines of printable ASCII.
bool isPlainText(std::string_view text);

// Signs a few digests with a P-256 key, and verifies them. It makes no assertion, so a forked child may call.
bool signsCorrectly(pxc_vault* vault, const pxc_vault_key_info& key, size_t count = 3);

}  // namespace pxc::test
