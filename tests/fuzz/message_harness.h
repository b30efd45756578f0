// The fuzz harness for the parsers of a desktop's messages, requests and records.
#pragma once

#include "base/bytes.h"

namespace pxc::test {

// Returns how many items were parsed. Throws if a parser fails in an unexpected way, or accepts what it
// should not.
size_t fuzzMessages(ByteView bytes);

}  // namespace pxc::test
