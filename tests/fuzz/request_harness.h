#pragma once

#include "base/bytes.h"

namespace pxc::test {

// Lays the bytes out in a slot as a request's header, parameters and entries, and has the daemon's parser
// read it. Returns false if it is refused. Aborts if it is accepted and breaks one of the parser's
// invariants.
bool fuzzVaultRequest(ByteView bytes);

}  // namespace pxc::test
