// The interfaces through which a video's samples are decrypted and decoded on a device.
#pragma once

#include "codec/h264/syntax.h"

namespace pxc {

// The schemes of ISO Common Encryption: AES-128 in CTR with a 64-bit counter, or in CBC on a pattern of
// blocks.
enum class Scheme { Cenc, Cbcs };

// So many blocks are encrypted, then so many are not, again and again.
struct Pattern {
  uint32_t encrypted = 1;
  uint32_t skipped = 0;

  // A part of a block at the end is never encrypted.
  uint32_t encryptedBlocksIn(uint32_t bytes) const {
    const uint32_t blocks = bytes / uint32_t{kAesBlockSize};
    return blocks / (encrypted + skipped) * encrypted + std::min(blocks % (encrypted + skipped), encrypted);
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
  uint32_t position;  // in Cenc's keystream
  Pattern pattern;    // for Cbcs
};

struct DeviceRun {
  ByteRange range;
  Memory plaintext;
};

// Bytes for the device, in their final order. Its runs do not overlap.
struct Assembly {
  Bytes bytes{};
  std::vector<EncryptedRun> encrypted{};
  std::vector<DeviceRun> inserted{};  // in place of those bytes
};

class SampleLoader : public Pinned {
 public:
  // Decrypts as it copies. `to` starts at a multiple of 256.
  virtual void load(const Assembly& assembly, Memory to) = 0;
  // Parses slices that have been loaded, and brings back nothing but these fields.
  virtual std::vector<h264::SliceHeader> readHeaders(Memory loaded, std::span<const ByteRange> slices,
                                                     std::span<const h264::SliceRules> rules) = 0;
  // Checks the syntax of a loaded I slice, and brings back nothing but the verdict.
  virtual bool isWellFormed(Memory loaded, ByteRange slice, std::span<const h264::SliceRules> rules,
                            h264::SliceDataRules dataRules, std::span<const uint32_t> entropyTables) = 0;
};

// Decodes pictures in their turn, while the next is being loaded.
class VideoDecoder : public Pinned {
 public:
  // Of pictures that have been started and not finished.
  static constexpr size_t kMostRunning = 2;

  struct Bitstream {
    Memory memory;
    uint64_t size;  // to be filled, with zeros at the end
  };

  // Throws PXC_ERROR_UNSUPPORTED.
  virtual void checkDecodes(const h264::Sps& sps) const = 0;
  // For an SPS's planesSize.
  virtual std::unique_ptr<Buffer> allocatePlanes(uint64_t size) = 0;
  // Room for the next picture's slices, each behind a start code. It is wiped once they are decoded.
  virtual Bitstream nextBitstream(uint64_t size) = 0;
  // The offsets are those of the start codes.
  virtual void start(const h264::CodedPicture& picture, std::span<const uint32_t> sliceOffsets,
                     Memory planes) = 0;
  // Waits for the earliest running picture's planes. False if the decoder found it damaged.
  virtual bool finish() = 0;
  // Whether that can be relied on to fail for noise.
  virtual bool reportsDamage() const { return false; }
};

// A decoded picture in device memory.
struct Planes {
  std::shared_ptr<const Buffer> buffer;
  std::shared_ptr<const h264::Sps> sps;
  Picture picture;  // with no rectangles
};

}  // namespace pxc
