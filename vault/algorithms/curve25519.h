// Ed25519 and X25519 keys. The material is the private key's 32 bytes, and for Ed25519 the public key's too.
#pragma once

#include "vault/algorithms/algorithm.h"

namespace pxc::vault {

extern const Algorithm kEd25519Algorithm;
extern const Algorithm kX25519Algorithm;

// The type is one of the two. Both throw PXC_ERROR_FORMAT unless the raw key has 32 bytes.
OpenSslKey curve25519PublicKey(pxc_vault_key_type type, ByteView raw);
ClearKey clearCurve25519Key(pxc_vault_key_type type, ByteView raw);

// Returns the raw key in the SubjectPublicKeyInfo of one of the two.
inline ByteView rawCurve25519Key(ByteView publicKey) { return publicKey.last(kChunkSize); }

}  // namespace pxc::vault
