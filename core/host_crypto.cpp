#include "core/host_crypto.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "core/error.h"

namespace pxc {

Digest sha256(ByteView bytes) {
  Digest digest{};
  checkOpenSsl(EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr), "hash");
  return digest;
}

void fillRandom(MutableBytes bytes) {
  checkOpenSsl(RAND_priv_bytes_ex(nullptr, bytes.data(), bytes.size(), 0), "make random bytes");
}

void checkOpenSsl(int result, const char* action) {
  if (result == 1) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  fail(PXC_ERROR_INTERNAL, "OpenSSL could not {}: {}", action,
       reason != nullptr ? reason : "no reason given");
}

}  // namespace pxc
