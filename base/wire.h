// Reads and writes big-endian fields. Reads are bounds-checked.
#pragma once

#include <algorithm>
#include <array>

#include "base/bytes.h"
#include "base/error.h"

namespace pxc {

class WireReader {
 public:
  // Reading past the end throws an Error with this status and message.
  WireReader(ByteView bytes, pxc_status status, const char* message)
      : rest_(bytes), status_(status), message_(message) {}

  ByteView rest() const { return rest_; }

  void require(bool condition) const {
    if (!condition) throw Error(status_, message_);
  }

  ByteView bytes(uint64_t size) {
    require(size <= rest_.size());
    const ByteView taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <typename T>
  T number() {
    return static_cast<T>(readBigEndian(bytes(sizeof(T))));
  }

  // Reads a varint of up to 28 bits, seven to a byte and the highest first. All bytes but the last have their
  // top bit set.
  uint32_t varint() {
    uint32_t value = 0;
    for (int count = 1;; ++count) {
      const auto byte = number<uint8_t>();
      value = value << 7 | (byte & 0x7fU);
      if (byte < 0x80) return value;
      require(count < 4);
    }
  }

  // Reads a varint of up to 64 bits, in which 0, 1, 2, 3 stand for 0, -1, 1, -2.
  int64_t signedVarint() {
    uint64_t value = 0;
    for (int count = 1;; ++count) {
      const auto byte = number<uint8_t>();
      value = value << 7 | (byte & 0x7fU);
      if (byte < 0x80) return static_cast<int64_t>(value >> 1 ^ -(value & 1));
      require(count < 10);
    }
  }

  // Reads a byte string that is prefixed with its length.
  template <typename Count>
  Bytes lengthPrefixed() {
    const ByteView taken = bytes(number<Count>());
    return {taken.begin(), taken.end()};
  }

  template <size_t Size>
  void fill(std::array<uint8_t, Size>& field) {
    std::copy_n(bytes(Size).begin(), Size, field.begin());
  }

 private:
  ByteView rest_;
  pxc_status status_;
  const char* message_;
};

inline void appendVarint(Bytes& to, uint64_t value) {
  for (int shift = 63; shift > 0; shift -= 7) {
    if (value >> shift != 0) to.push_back(static_cast<uint8_t>(value >> shift | 0x80));
  }
  to.push_back(value & 0x7f);
}

inline void appendSignedVarint(Bytes& to, int64_t value) {
  appendVarint(to, static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63));
}

template <typename Count>
void appendLengthPrefixed(Bytes& to, ByteView bytes) {
  appendBigEndian(to, bytes.size(), sizeof(Count));
  append(to, bytes);
}

}  // namespace pxc
