#pragma once

#include <random>

#include "codec/cenc/protection.h"
#include "tests/support/sandbox.h"

namespace pxc::test {

// Mimics a packager: the header and up to 15 more bytes stay clear, and cbcs encrypts one block in ten.
inline Bytes underWrongKey(Bytes nalUnit, size_t headerSize, Scheme scheme, std::mt19937& random) {
  const size_t start = headerSize + random() % 16;
  for (size_t at = start; at < nalUnit.size(); ++at) {
    if (scheme == Scheme::Cenc || (at - start) % 160 < 16) nalUnit[at] = static_cast<uint8_t>(random());
  }
  return nalUnit;
}

}  // namespace pxc::test
