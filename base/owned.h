#pragma once

#include <memory>
#include <new>

namespace pxc {

template <auto Destroy>
struct DestroyWith {
  template <typename T>
  void operator()(T* object) const {
    Destroy(object);
  }
};

// Owns a C library's handle: Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free>.
template <typename T, auto Destroy>
using Owned = std::unique_ptr<T, DestroyWith<Destroy>>;

// Checks the result of a C call that returns null only when memory runs out.
template <typename T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

// A base for objects that others point to, which must therefore not be copied or moved.
class NonCopyable {
 public:
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
  virtual ~NonCopyable() = default;
};

}  // namespace pxc
