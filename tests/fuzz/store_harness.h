// The store's parsers on bytes that may be anything, for the tests and for the fuzzer.
#pragma once

#include "vault/store/record.h"

namespace pxc::test {

// Reads them as a store with its checksum repaired and its seal taken on trust. False if they are refused.
// Throws if what is accepted would be written back as other bytes.
bool drillStore(ByteView file);

}  // namespace pxc::test
