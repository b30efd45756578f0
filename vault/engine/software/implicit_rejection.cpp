#include "vault/engine/software/implicit_rejection.h"

#include <bit>

#include "base/host_crypto.h"
#include "base/secret.h"
#include "vault/protocol/job.h"

namespace pxc::vault {
namespace {

// The compiler cannot see whether the mask is all ones or all zeros, so it cannot turn it into a branch.
uint32_t opaqueMask(bool condition) {
  uint32_t mask = 0U - static_cast<uint32_t>(condition);
  asm("" : "+r"(mask));
  return mask;
}

uint32_t blend(uint32_t mask, uint32_t ifSet, uint32_t otherwise) {
  return (ifSet & mask) | (otherwise & ~mask);
}

// The draft's IRPRF.
Bytes expand(const Digest& key, std::string_view label, size_t size) {
  Bytes output;
  output.reserve(roundUp(size, sizeof(Digest)));
  for (uint64_t counter = 0; output.size() < size; ++counter) {
    Bytes text;
    appendBigEndian(text, counter, 2);
    append(text, viewOf(label));
    appendBigEndian(text, 8 * size, 2);
    append(output, hmacSha256(key, text));
  }
  return output;
}

// As in OpenSSL and NSS, a candidate is masked to the bit length of the smallest size that does not fit.
uint32_t syntheticSize(const Digest& key, uint32_t modulusSize) {
  const uint32_t bound = modulusSize - (kMinPkcs1Padding - 1);
  const Bytes candidates = expand(key, "length", 256);
  uint32_t size = 0;
  for (size_t at = 0; at < candidates.size(); at += 2) {
    const uint32_t candidate = (candidates[at] * 256U + candidates[at + 1]) % std::bit_ceil(bound + 1);
    size = blend(opaqueMask(candidate < bound), candidate, size);
  }
  return size;
}

}  // namespace

uint32_t decodePkcs1(ByteView exponentHash, ByteView ciphertext, MutableBytes encoded) {
  const auto size = static_cast<uint32_t>(encoded.size());
  uint32_t separator = 0;
  for (uint32_t at = size - 1; at >= 2; --at) separator = blend(opaqueMask(encoded[at] == 0), at, separator);
  const uint32_t isValid = opaqueMask(encoded[0] == 0) & opaqueMask(encoded[1] == 2) &
                           opaqueMask(separator >= kMinPkcs1Padding - 1);

  Digest key = hmacSha256(exponentHash, ciphertext);
  Bytes synthetic = expand(key, "message", size);
  const uint32_t start = blend(isValid, separator + 1, size - syntheticSize(key, size));
  for (uint32_t at = 0; at < size; ++at)
    encoded[at] = static_cast<uint8_t>(blend(isValid, encoded[at], synthetic[at]) & opaqueMask(at >= start));
  wipe(key);
  wipe(synthetic);
  return size - start;
}

}  // namespace pxc::vault
