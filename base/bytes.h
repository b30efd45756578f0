#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pxc {

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;

constexpr uint64_t kKiB = 1024;
constexpr uint64_t kMiB = 1024 * kKiB;
constexpr uint64_t kGiB = 1024 * kMiB;

constexpr uint64_t divideUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t roundUp(uint64_t value, uint64_t unit) { return divideUp(value, unit) * unit; }

inline ByteView viewOf(const void* data, size_t size) { return {static_cast<const uint8_t*>(data), size}; }
inline ByteView viewOf(std::string_view text) { return viewOf(text.data(), text.size()); }
template <typename T>
ByteView bytesOf(const std::vector<T>& records) {
  return viewOf(records.data(), records.size() * sizeof(T));
}

// A C caller's enum may hold any number, and C++ may read only those in its range.
template <typename Enum>
uint32_t rawValueOf(const Enum& field) {
  uint32_t number = 0;
  static_assert(sizeof field == sizeof number);
  std::memcpy(&number, &field, sizeof number);
  return number;
}

// These are not inline, because GCC 12 would then report false overflows.
void append(Bytes& to, ByteView bytes);
void appendBigEndian(Bytes& to, uint64_t value, size_t size);
uint64_t readBigEndian(ByteView bytes);

// Returns -1 if the character is not a hex digit.
int hexValue(char digit);
// Use these two only for public values: they leave copies on the heap.
std::string toHex(ByteView bytes);
std::optional<Bytes> fromHex(std::string_view text);

}  // namespace pxc
