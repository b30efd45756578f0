// The boundary between the C APIs and C++, shared by all of the project's libraries.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "base/bytes.h"
#include "base/error.h"

namespace pxc {

// A null-terminated message. Its size is fixed, so that reporting out-of-memory allocates nothing.
using ErrorMessage = std::array<char, 1024>;

// Turns the exception that is being handled into a status and a message.
pxc_status describeCurrentException(ErrorMessage& message) noexcept;

// Runs the body of a C function. `RecordFailure` stores the message where the library's callers look for it.
template <pxc_status (*RecordFailure)() noexcept, typename Action>
pxc_status callFromC(Action&& action) noexcept {
  try {
    action();
    return PXC_OK;
  } catch (...) {
    return RecordFailure();
  }
}

template <typename T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(PXC_ERROR_ARGUMENT, "{} is NULL", name);
  return *pointer;
}

inline ByteView requiredBytes(const void* data, size_t size, const char* name) {
  if (data == nullptr && size != 0) fail(PXC_ERROR_ARGUMENT, "{} is NULL", name);
  return viewOf(data, size);
}

// Throws if a flag is set that this release does not know.
void checkFlags(uint64_t flags, uint64_t known);
constexpr bool hasFlag(uint64_t flags, uint64_t flag) { return (flags & flag) != 0; }

// The size that a struct had in its first release. Each library specialises this with a literal for each of
// its structs, so that adding a field rejects no old binary. Using a struct with no specialisation does not
// compile.
template <typename T>
inline constexpr auto kReleasedSize = nullptr;

void checkStructSize(size_t size, size_t releasedSize);
// A later release's struct is accepted as long as the fields that this one lacks are zero.
void checkUnknownFields(ByteView given, size_t knownSize);

template <typename T>
void checkStruct(const T& given) {
  static_assert(kReleasedSize<T> <= sizeof(T));
  checkStructSize(given.struct_size, kReleasedSize<T>);
  if (given.struct_size > sizeof(T)) checkUnknownFields(viewOf(&given, given.struct_size), sizeof(T));
}

// Copies a struct that has passed checkStruct. Fields that an earlier release's struct lacks are zero.
template <typename T>
T copyStruct(const T& given) {
  if (given.struct_size >= sizeof(T)) return given;
  T copy{};
  std::memcpy(&copy, &given, given.struct_size);
  return copy;
}

// A null pointer is read as a struct of zeros.
template <typename T>
T readOptions(const T* given) {
  if (given == nullptr) return {};
  checkStruct(*given);
  return copyStruct(*given);
}

// Validates an output struct. Call it before doing any work, so that an invalid call changes nothing.
template <typename T>
T& resultStruct(T* given) {
  static_assert(kReleasedSize<T> <= sizeof(T));
  checkStructSize(required(given, "the place for the result").struct_size, kReleasedSize<T>);
  return *given;
}

template <typename T>
void writeResult(T& place, T value) {
  value.struct_size = place.struct_size;
  std::memcpy(&place, &value, std::min(place.struct_size, sizeof(T)));
}

}  // namespace pxc
