// The store's parsers on bytes that may be anything, for the tests and for the fuzzer.
#pragma once

#include "vault/store/record.h"

namespace pxc::test {

// Parses the bytes as a store, with the checksum repaired and the seal unchecked. Returns false if they are
// refused. Throws if what is accepted would be written back as other bytes.
bool fuzzVaultStore(ByteView file);

}  // namespace pxc::test
