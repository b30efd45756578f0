// OpenSSH's own format of private keys. ssh-keygen converts the other types, but not Ed25519.
#pragma once

#include "vault/algorithms/algorithm.h"

namespace pxc::vault {

// Takes the contents of the PEM block. Throws PXC_ERROR_FORMAT, with the remedy, unless it is an Ed25519 key
// with no passphrase.
ClearKey clearOpenSshKey(ByteView contents);

}  // namespace pxc::vault
