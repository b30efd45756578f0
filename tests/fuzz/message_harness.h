// Gives any bytes to the parsers of a desktop's messages, requests and records.
#pragma once

#include "base/bytes.h"

namespace pxc::test {

// Gives how many things were parsed. Throws if a parser fails in an unexpected way, or passes what it should
// not.
size_t drillMessages(ByteView bytes);

}  // namespace pxc::test
