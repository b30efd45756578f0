#include "apps/pixelcrypt-remote/link/server_key.h"

#include "age/bech32.h"
#include "base/error.h"
#include "base/key_file/encoding.h"

namespace pxc::remote {
namespace {

constexpr std::string_view kServerKeyPrefix = "pxchost";

}  // namespace

std::optional<ServerKey> serverKeyOf(const EVP_PKEY* key) {
  ServerKey raw{};
  size_t size = raw.size();
  if (key == nullptr || EVP_PKEY_is_a(key, "ED25519") != 1 ||
      EVP_PKEY_get_raw_public_key(key, raw.data(), &size) != 1)
    return std::nullopt;
  return raw;
}

std::string textOfServerKey(const ServerKey& key) { return age::publicBech32(kServerKeyPrefix, key); }

ServerKey parseServerKey(std::string_view text) {
  ServerKey key{};
  if (!age::fromBech32(kServerKeyPrefix, withoutBlanks(viewOf(text)), key))
    fail(PXC_ERROR_ARGUMENT,
         "--server-key is mistyped; it takes the {}1... that the server prints when it starts",
         kServerKeyPrefix);
  return key;
}

}  // namespace pxc::remote
