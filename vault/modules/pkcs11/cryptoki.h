// The standard's types, and its conventions for errors, input and output.
#pragma once

#include <p11-kit/pkcs11.h>

#include <algorithm>
#include <exception>

#include "base/bytes.h"

namespace pxc::pkcs11 {

// These come from PKCS#11 3.0, which p11-kit's header lacks in part.
constexpr CK_KEY_TYPE kMontgomeryKeyType = 0x41;
constexpr CK_MECHANISM_TYPE kMontgomeryKeyPairGen = 0x1056;
constexpr CK_MECHANISM_TYPE kAesKeyWrapKwp = 0x210b;

// Ends a call with a CK_RV that needs no message.
struct Refusal : std::exception {
  explicit Refusal(CK_RV why) : result(why) {}
  CK_RV result;
};

inline void require(bool condition, CK_RV otherwise) {
  if (!condition) throw Refusal(otherwise);
}

template <typename T>
T& given(T* argument) {
  if (argument == nullptr) throw Refusal(CKR_ARGUMENTS_BAD);
  return *argument;
}

template <typename T>
std::span<T> givenArray(T* items, CK_ULONG size) {
  require(items != nullptr || size == 0, CKR_ARGUMENTS_BAD);
  return {items, size};
}

// Where a call puts a result of varying length. With no buffer, the caller asks only for the length.
template <typename T>
struct Output {
  T* buffer;
  CK_ULONG* length;

  // Reports the length. Returns false if the caller asked only for that, and throws if the buffer is too
  // small.
  bool reportLength(size_t needed) const {
    const bool fits = buffer == nullptr || given(length) >= needed;
    given(length) = needed;
    require(fits, CKR_BUFFER_TOO_SMALL);
    return buffer != nullptr;
  }

  void put(std::span<const T> items) const {
    if (reportLength(items.size())) std::ranges::copy(items, buffer);
  }
};

}  // namespace pxc::pkcs11
