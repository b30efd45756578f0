// The interface through which a device decrypts the samples of ISO Common Encryption.
#pragma once

#include <algorithm>
#include <optional>

#include "engine/backend.h"

namespace pxc {

// The schemes of ISO Common Encryption: AES-128 in CTR with a 64-bit counter or in CBC, each with and without
// a pattern of blocks.
enum class Scheme { Cenc, Cens, Cbc1, Cbcs };

constexpr bool isCbc(Scheme scheme) { return scheme == Scheme::Cbc1 || scheme == Scheme::Cbcs; }
constexpr bool hasPattern(Scheme scheme) { return scheme == Scheme::Cens || scheme == Scheme::Cbcs; }

// The repeating pattern of encrypted and clear 16-byte blocks in a subsample's protected bytes.
struct Pattern {
  uint32_t crypt_byte_block = 1;
  uint32_t skip_byte_block = 0;

  // A partial block at the end is never encrypted.
  uint32_t encryptedBlocksIn(uint32_t bytes) const {
    const uint32_t blocks = bytes / uint32_t{kAesBlockSize};
    return blocks / (crypt_byte_block + skip_byte_block) * crypt_byte_block +
           std::min(blocks % (crypt_byte_block + skip_byte_block), crypt_byte_block);
  }
};

struct ByteRange {
  uint32_t start = 0;
  uint32_t size = 0;

  uint32_t end() const { return start + size; }
};

struct EncryptedRun {
  ByteRange range;
  const Key* key;  // for aes-128-cbc, which has both of AES's schedules
  Scheme scheme;
  Block iv;
  uint32_t position;  // the byte offset in CTR's keystream
  Pattern pattern;    // 1:0 in a scheme that has none

  // Only `cenc` encrypts parts of blocks.
  uint32_t blockCount() const {
    return scheme == Scheme::Cenc
               ? static_cast<uint32_t>(divideUp(position % kAesBlockSize + range.size, kAesBlockSize))
               : pattern.encryptedBlocksIn(range.size);
  }
};

struct DeviceRun {
  ByteRange range;
  Memory plaintext;
};

// Bytes to upload to the device, in their final order. The runs do not overlap.
struct SampleUpload {
  Bytes bytes{};
  std::vector<EncryptedRun> encrypted{};
  std::vector<DeviceRun> inserted{};  // device memory that replaces those ranges of `bytes`
};

// This must match shaders/video/nal_units.comp.
struct ListedNalUnit {
  ByteRange range;
  uint32_t header;  // its first bytes, the first in the lowest bits
};

class SampleLoader : public NonCopyable {
 public:
  // Decrypts while it copies. `to` must start at a multiple of 256.
  virtual void load(const SampleUpload& upload, Memory to) = 0;
  // Lists the non-empty NAL units of a loaded sample, with up to two bytes of each. Returns nothing if its
  // lengths do not add up, or if it has more than kMaxNalUnits.
  virtual std::optional<std::vector<ListedNalUnit>> listNalUnits(Memory loaded, uint32_t size,
                                                                 uint32_t lengthSize,
                                                                 uint32_t headerSize) = 0;
};

}  // namespace pxc
