#include "tests/vault/daemon/messages.h"

#include <sys/socket.h>

#include <cstring>

#include <openssl/ec.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include <algorithm>
#include <atomic>

namespace pxc::test {
namespace {

const EVP_MD* methodOf(pxc_vault_hash hash) {
  return std::array<const EVP_MD*, 6>{nullptr,      EVP_sha1(),   EVP_sha224(),
                                      EVP_sha256(), EVP_sha384(), EVP_sha512()}
      .at(hash);
}

Bytes derOfRawSignature(const Bytes& raw) {
  if (raw.size() != 64 && raw.size() != 96) return {};
  const auto half = static_cast<int>(raw.size() / 2);
  const Owned<ECDSA_SIG, ECDSA_SIG_free> pair(ECDSA_SIG_new());
  ECDSA_SIG_set0(pair.get(), BN_bin2bn(raw.data(), half, nullptr), BN_bin2bn(&raw[half], half, nullptr));
  Bytes der(112);
  uint8_t* end = der.data();
  der.resize(i2d_ECDSA_SIG(pair.get(), &end));
  return der;
}

}  // namespace

MessageBatch::MessageBatch(const std::vector<pxc_vault_key>& keys, size_t count, size_t digestSize) {
  static std::atomic<uint64_t> seed = 0;
  for (size_t i = 0; i < count; ++i) add(keys[i % keys.size()], randomBytes(digestSize, ++seed));
}

pxc_vault_message& MessageBatch::add(pxc_vault_key key, Bytes input, size_t capacity) {
  Bytes& buffer = buffers_.emplace_back(firstIv(size()));
  append(buffer, input);
  buffer.resize(16 + std::max(capacity, input.size()));
  uint8_t* text = buffer.data() + 16;
  messages_.push_back({key, text, input.size(), text, capacity, buffer.data(), PXC_ERROR_INTERNAL});
  inputs_.push_back(std::move(input));
  return messages_.back();
}

bool MessageBatch::isUntouched(size_t i) const {
  return std::ranges::equal(inputs_.at(i), ByteView(buffers_[i]).subspan(16, inputs_[i].size())) &&
         std::ranges::equal(firstIv(i), ByteView(buffers_[i]).first(16));
}

PublicHalf::PublicHalf(const pxc_vault_key_info& info) {
  const uint8_t* der = info.public_key;
  key_.reset(allocated(d2i_PUBKEY(nullptr, &der, static_cast<long>(info.public_key_size))));
}

bool PublicHalf::verifies(const pxc_vault_signing& signing, ByteView digest, Bytes signature) const {
  const vault::OpenSslKeyContext owner = vault::contextFor(key_.get());
  EVP_PKEY_CTX* context = owner.get();
  bool ready = EVP_PKEY_verify_init(context) == 1;
  if (signing.hash != PXC_VAULT_NO_HASH)
    ready &= EVP_PKEY_CTX_set_signature_md(context, methodOf(signing.hash)) == 1;
  if (signing.scheme == PXC_VAULT_RSA_PSS_SIGNATURE) {
    const int salt = signing.salt_size == PXC_VAULT_SALT_LONGEST
                         ? (EVP_PKEY_get_bits(key_.get()) + 6) / 8 - static_cast<int>(digest.size()) - 2
                         : signing.salt_size;
    ready &= EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_PSS_PADDING) == 1 &&
             EVP_PKEY_CTX_set_rsa_pss_saltlen(context, salt) == 1;
    if (signing.mgf1_hash != PXC_VAULT_NO_HASH)
      ready &= EVP_PKEY_CTX_set_rsa_mgf1_md(context, methodOf(signing.mgf1_hash)) == 1;
  }
  if (signing.scheme == PXC_VAULT_ECDSA_RAW) signature = derOfRawSignature(signature);
  const bool isWhole =
      signing.scheme >= PXC_VAULT_ECDSA_DER || std::ssize(signature) == EVP_PKEY_get_size(key_.get());
  return ready && isWhole &&
         EVP_PKEY_verify(context, signature.data(), signature.size(), digest.data(), digest.size()) == 1;
}

Bytes PublicHalf::encrypt(const pxc_vault_oaep& oaep, ByteView plaintext) const {
  const vault::OpenSslKeyContext owner = vault::contextFor(key_.get());
  EVP_PKEY_CTX* context = owner.get();
  REQUIRE(EVP_PKEY_encrypt_init(context) == 1);
  REQUIRE(EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_OAEP_PADDING) == 1);
  REQUIRE(EVP_PKEY_CTX_set_rsa_oaep_md(context, methodOf(oaep.hash)) == 1);
  if (oaep.mgf1_hash != PXC_VAULT_NO_HASH)
    REQUIRE(EVP_PKEY_CTX_set_rsa_mgf1_md(context, methodOf(oaep.mgf1_hash)) == 1);
  if (oaep.label_size != 0)
    REQUIRE(EVP_PKEY_CTX_set0_rsa_oaep_label(context, OPENSSL_memdup(oaep.label, oaep.label_size),
                                             static_cast<int>(oaep.label_size)) == 1);
  Bytes ciphertext(PXC_VAULT_MAX_SIGNATURE);
  size_t size = ciphertext.size();
  const uint8_t nothing = 0;
  REQUIRE(EVP_PKEY_encrypt(context, ciphertext.data(), &size, plaintext.empty() ? &nothing : plaintext.data(),
                           plaintext.size()) == 1);
  ciphertext.resize(size);
  return ciphertext;
}

bool sendWithDescriptor(int socket, ByteView bytes, int descriptor) {
  iovec part{const_cast<uint8_t*>(bytes.data()), bytes.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  const msghdr message{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  auto* header = new (control.data()) cmsghdr{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  return sendmsg(socket, &message, MSG_NOSIGNAL) >= 0;
}

bool isPlainText(std::string_view text) {
  return std::ranges::all_of(text,
                             [](char letter) { return letter == '\n' || (letter >= ' ' && letter <= '~'); });
}

bool signsCorrectly(pxc_vault* vault, const pxc_vault_key_info& key, size_t count) {
  MessageBatch batch({key.key}, count);
  bool right = batch.sign(vault, kEcdsaSha256) == PXC_OK;
  const PublicHalf half(key);
  for (size_t i = 0; right && i < count; ++i)
    right = half.verifies(kEcdsaSha256, batch.input(i), batch.output(i));
  return right;
}

}  // namespace pxc::test
