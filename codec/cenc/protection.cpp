#include "codec/cenc/protection.h"

namespace pxc {
namespace {

// These are in the order of Scheme.
constexpr std::array kSchemeNames = {"cenc", "cens", "cbc1", "cbcs"};

uint32_t encryptedBytesIn(const Protection& protection, ByteRange range) {
  return protection.scheme == Scheme::Cenc
             ? range.size
             : uint32_t{kAesBlockSize} * protection.appliedPattern().encryptedBlocksIn(range.size);
}

}  // namespace

const char* nameOf(Scheme scheme) { return kSchemeNames.at(static_cast<size_t>(scheme)); }

std::optional<Scheme> schemeNamed(std::string_view name) {
  const auto* found = std::ranges::find(kSchemeNames, name);
  if (found == kSchemeNames.end()) return std::nullopt;
  return static_cast<Scheme>(found - kSchemeNames.begin());
}

uint64_t Protection::encryptedBytes() const {
  uint64_t total = 0;
  for (const ByteRange& range : protectedRanges) total += encryptedBytesIn(*this, range);
  return total;
}

// Only `cbcs` restarts from the IV in each subsample. The other schemes continue their keystream or chain.
std::vector<EncryptedRun> Protection::runs(const Key& key, ByteView ciphertext, uint32_t offset) const {
  std::vector<EncryptedRun> all;
  uint32_t position = 0;
  Block chained = iv;
  for (const ByteRange& range : protectedRanges) {
    all.push_back({{offset + range.start, range.size}, &key, scheme, chained, position, appliedPattern()});
    const uint32_t encrypted = encryptedBytesIn(*this, range);
    position += encrypted;
    if (scheme == Scheme::Cbc1 && encrypted > 0)
      std::ranges::copy(ciphertext.subspan(range.start, encrypted).last(kAesBlockSize), chained.begin());
  }
  return all;
}

}  // namespace pxc
