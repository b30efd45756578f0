// Copying and wiping a page that may be in the clear.
#pragma once

#include <cstddef>

#include "base/secret.h"
#include "vault/protocol/page.h"

namespace pxc {

#ifdef __x86_64__
// These leave nothing in vector registers, which a context switch saves to memory, and they need no library.
inline void copyClear(void* to, const void* from, size_t size) {
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

inline void wipeClear(void* bytes, size_t size) {
  asm volatile("rep stosb" : "+D"(bytes), "+c"(size) : "a"(0) : "memory");
}
#else
inline void copyClear(void* to, const void* from, size_t size) { copySecret(to, viewOf(from, size)); }
inline void wipeClear(void* bytes, size_t size) { wipe({static_cast<uint8_t*>(bytes), size}); }
#endif

inline void copyPage(void* to, const void* from) { copyClear(to, from, kPageSize); }
inline void wipePage(void* page) { wipeClear(page, kPageSize); }

}  // namespace pxc
