// age's parsers on bytes that may be anything, for the tests and for the fuzzer.
#pragma once

#include "base/bytes.h"

namespace pxc::test {

// Parses the bytes as an age file, an identity file and a recipients file. Returns false if all three refuse
// them. Throws if what is accepted would be written back as something else.
bool fuzzAge(ByteView bytes);

}  // namespace pxc::test
