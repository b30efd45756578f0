#pragma once

#include <memory>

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

// A base for objects that others point to.
class Pinned {
 public:
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  virtual ~Pinned() = default;
};

}  // namespace pxc
