#pragma once

#include "engine/backend.h"

namespace pxc {

// Throws unless the backend gives the standards' known answers for CTR, GCM and HKDF.
void selfTest(Backend& backend);
// Throws unless the backend gives OpenSSL's answers for this cipher. A cipher is tested only when it is first
// wanted, because a driver may take a second to compile it.
void selfTest(Backend& backend, const Cipher& cipher);

}  // namespace pxc
