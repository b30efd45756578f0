#include "base/host_crypto.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>
#include <sys/random.h>

#include "base/file.h"
#include "base/owned.h"

namespace pxc {
namespace {

OSSL_PARAM octets(const char* name, ByteView bytes) {
  static uint8_t nothing = 0;  // OpenSSL refuses a null pointer even with no length
  uint8_t* data = bytes.empty() ? &nothing : const_cast<uint8_t*>(bytes.data());
  return OSSL_PARAM_construct_octet_string(name, data, bytes.size());
}

}  // namespace

Digest sha256(ByteView bytes) {
  Digest digest{};
  checkOpenSsl(EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr), "hash");
  return digest;
}

Digest hmacSha256(ByteView key, ByteView text) {
  Digest mac{};
  const uint8_t* made = HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), text.data(), text.size(),
                             mac.data(), nullptr);
  checkOpenSsl(made != nullptr ? 1 : 0, "make an HMAC");
  return mac;
}

void hkdfSha256(ByteView secret, ByteView salt, ByteView info, MutableBytes key) {
  const Owned<EVP_KDF, EVP_KDF_free> hkdf(EVP_KDF_fetch(nullptr, OSSL_KDF_NAME_HKDF, nullptr));
  const Owned<EVP_KDF_CTX, EVP_KDF_CTX_free> context(EVP_KDF_CTX_new(hkdf.get()));
  std::string digest = "SHA256";
  const std::array parameters = {OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, digest.data(), 0),
                                 octets(OSSL_KDF_PARAM_KEY, secret), octets(OSSL_KDF_PARAM_SALT, salt),
                                 octets(OSSL_KDF_PARAM_INFO, info), OSSL_PARAM_construct_end()};
  checkOpenSsl(EVP_KDF_derive(context.get(), key.data(), key.size(), parameters.data()), "derive a key");
}

void scrypt(ByteView passphrase, ByteView salt, uint32_t logN, uint32_t r, uint32_t p, uint64_t maxMemory,
            MutableBytes key) {
  const uint64_t n = uint64_t{1} << logN;
  const std::string action = fmt::format("run scrypt in {} MiB", divideUp(128 * n * r, kMiB));
  checkOpenSsl(EVP_PBE_scrypt(reinterpret_cast<const char*>(passphrase.data()), passphrase.size(),
                              salt.data(), salt.size(), n, r, p, maxMemory, key.data(), key.size()),
               action.c_str());
}

void chaCha20(ByteView key, ByteView iv, MutableBytes text) {
  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context(allocated(EVP_CIPHER_CTX_new()));
  int written = 0;
  checkOpenSsl(EVP_EncryptInit_ex2(context.get(), EVP_chacha20(), key.data(), iv.data(), nullptr),
               "set the key");
  checkOpenSsl(
      EVP_EncryptUpdate(context.get(), text.data(), &written, text.data(), static_cast<int>(text.size())),
      "make a keystream");
}

void fillRandom(MutableBytes bytes) {
  checkOpenSsl(RAND_priv_bytes_ex(nullptr, bytes.data(), bytes.size(), 0), "make random bytes");
}

void fillFromKernel(MutableBytes bytes) {
  while (!bytes.empty()) {
    const ssize_t made = getrandom(bytes.data(), bytes.size(), 0);
    if (made < 0 && errno != EINTR) failSystem("get", "random bytes");
    if (made > 0) bytes = bytes.subspan(made);
  }
}

void checkOpenSsl(int result, const char* action) {
  if (result == 1) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  fail(PXC_ERROR_INTERNAL, "OpenSSL could not {}: {}", action,
       reason != nullptr ? reason : "no reason given");
}

}  // namespace pxc
