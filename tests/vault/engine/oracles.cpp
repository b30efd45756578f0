#include "tests/vault/engine/oracles.h"

#include <openssl/ec.h>

#include "tests/vault/engine/jobs.h"

namespace pxc::test {
namespace {

vault::OpenSslKey rawPrivateKey(const char* type, ByteView bytes) {
  return vault::OpenSslKey(
      allocated(EVP_PKEY_new_raw_private_key_ex(nullptr, type, nullptr, bytes.data(), bytes.size())));
}

}  // namespace

Bytes rawPublicKeyOf(const char* type, ByteView privateKey) {
  Bytes raw(32);
  size_t size = raw.size();
  REQUIRE(EVP_PKEY_get_raw_public_key(rawPrivateKey(type, privateKey).get(), raw.data(), &size) == 1);
  return raw;
}

Bytes ed25519ByOpenSsl(ByteView privateKey, ByteView message) {
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  Bytes signature(64);
  size_t size = signature.size();
  REQUIRE((EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr,
                              rawPrivateKey("ED25519", privateKey).get()) == 1 &&
           EVP_DigestSign(context.get(), signature.data(), &size, message.data(), message.size()) == 1));
  return signature;
}

Bytes ecdhByOpenSsl(ByteView scalar, ByteView otherScalar) {
  const Owned<EC_GROUP, EC_GROUP_free> group(
      EC_GROUP_new_by_curve_name(scalar.size() == 32 ? NID_X9_62_prime256v1 : NID_secp384r1));
  const vault::BigNumber product = numberFrom(scalar);
  BN_mod_mul(product.get(), product.get(), numberFrom(otherScalar).get(), EC_GROUP_get0_order(group.get()),
             vault::BigNumberScratch(BN_CTX_new()).get());
  Bytes point = pointOf(bigEndianOf(product.get(), scalar.size()));
  point.resize(scalar.size());
  return point;
}

Bytes gcmByOpenSsl(ByteView key, ByteView nonce, ByteView associated, Bytes text) {
  reference::Encryptor gcm(fmt::format("aes-{}-gcm", 8 * key.size()), key, nonce, associated);
  if (!text.empty()) gcm.update(text);
  append(text, gcm.finish());
  return text;
}

Bytes keyWrapByOpenSsl(ByteView key, ByteView text, bool pads) {
  const Owned<EVP_CIPHER, EVP_CIPHER_free> cipher(EVP_CIPHER_fetch(
      nullptr, fmt::format("AES-{}-WRAP{}", 8 * key.size(), pads ? "-PAD" : "").c_str(), nullptr));
  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context(EVP_CIPHER_CTX_new());
  Bytes wrapped(text.size() + 16);
  int size = 0;
  REQUIRE((EVP_EncryptInit_ex2(context.get(), cipher.get(), key.data(), nullptr, nullptr) == 1 &&
           EVP_EncryptUpdate(context.get(), wrapped.data(), &size, text.data(),
                             static_cast<int>(text.size())) == 1));
  wrapped.resize(size);
  return wrapped;
}

}  // namespace pxc::test
