// A page of a shielded program, as the vault seals it. Kernels include this.
#pragma once

#include <cstdint>

namespace pxc {

constexpr uint32_t kPageSize = 4096;
constexpr uint32_t kPageKeySize = 32;

// The associated data, to which the tag binds a page. The client chooses the identity, and the daemon the
// rest.
struct alignas(16) PageBinding {
  uint64_t owner;
  uint64_t version;
  uint64_t identity;
  uint64_t zero;
};

// The engine fills this in when it seals a page. It never repeats a nonce under one key.
struct alignas(16) PageSeal {
  uint8_t nonce[12];
  uint32_t zero;
  uint8_t tag[16];
};

struct PageLabel {
  PageBinding binding;
  PageSeal seal;
};

// ChaCha20-Poly1305 (RFC 8439) under the page key, with the binding as its associated data.
struct alignas(16) PageItem {
  uint8_t text[kPageSize];
  PageLabel label;
};

}  // namespace pxc
