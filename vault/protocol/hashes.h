// The hashes and size limits that the daemon, the client and the modules share. It needs no library.
#pragma once

#include <pixelcrypt/vault.h>

#include <array>

namespace pxc::vault {

constexpr size_t kMaxEcdsaDerSize = 104;

struct KnownHash {
  pxc_vault_hash id;
  const char* name;  // as OpenSSL spells it
  size_t size;
};

constexpr std::array<KnownHash, 5> kKnownHashes = {{{PXC_VAULT_SHA1, "SHA1", 20},
                                                    {PXC_VAULT_SHA224, "SHA224", 28},
                                                    {PXC_VAULT_SHA256, "SHA256", 32},
                                                    {PXC_VAULT_SHA384, "SHA384", 48},
                                                    {PXC_VAULT_SHA512, "SHA512", 64}}};
constexpr size_t kMaxDigestSize = kKnownHashes.back().size;

constexpr const KnownHash& knownHash(pxc_vault_hash id) { return kKnownHashes.at(id - PXC_VAULT_SHA1); }

}  // namespace pxc::vault
