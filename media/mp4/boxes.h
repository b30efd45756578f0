// The boxes of an MP4 file (ISO/IEC 14496-12), read with their bounds checked.
#pragma once

#include <optional>

#include "base/wire.h"

namespace pxc::mp4 {

[[noreturn]] void failDamaged(std::string_view reason);

struct BoxHeader {
  static constexpr uint64_t kMaxSize = 16;

  std::string type;
  uint64_t bodyStart;
  uint64_t size;  // including the header

  // Returns nothing if there are too few bytes. `room` is what is left of the parent, which a box of size 0
  // fills.
  static std::optional<BoxHeader> parse(ByteView bytes, uint64_t room);
  bool hasPlausibleType() const;
};

bool canStartAFile(const std::string& type);
// Finds the next fragment after damage. `bytes` must hold at least 16 bytes.
bool startsFragment(ByteView bytes);

constexpr std::string_view kSampleEntries = "mdia/minf/stbl/stsd";
// A visual sample entry's boxes follow this many bytes.
constexpr size_t kVisualEntryFieldsSize = 78;

struct Box {
  std::string type;
  ByteView body;
  size_t headerSize = 8;
};

std::vector<Box> boxesIn(ByteView parent);
// Returns the body of the first box at a path such as "mdia/minf/stbl".
std::optional<ByteView> findBox(ByteView parent, std::string_view path);
ByteView requireBox(ByteView parent, std::string_view path);
// Returns the parent's body with a new one for the box at the path. An absent box is added at its parent's
// end.
Bytes withBox(ByteView parent, std::string_view path, ByteView body);
Bytes boxOf(std::string_view type, std::initializer_list<ByteView> contents);

class Fields : public WireReader {
 public:
  explicit Fields(ByteView body)
      : WireReader(body, PXC_ERROR_FORMAT,
                   "the MP4 file is damaged: a box is too short, or has a wrong value") {}
};

// A box that starts with a version and flags.
class FullBox : public Fields {
 public:
  explicit FullBox(ByteView body)
      : Fields(body), version(number<uint8_t>()), flags_(readBigEndian(bytes(3))) {}

  bool has(uint32_t flag) const { return (flags_ & flag) != 0; }
  // Reads a field that has 64 bits in version 1, and otherwise 32.
  uint64_t wide() { return version == 1 ? number<uint64_t>() : number<uint32_t>(); }
  // Reads an optional field, which is present if the flag is set.
  uint32_t flagged(uint32_t flag, uint32_t otherwise = 0) {
    return has(flag) ? number<uint32_t>() : otherwise;
  }

  const uint8_t version;

 private:
  uint64_t flags_;
};

}  // namespace pxc::mp4
