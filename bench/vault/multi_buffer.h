// Intel's multi-buffer library, crypto_mb, which makes eight signatures at once on a core with AVX-512 IFMA.
#pragma once

#include <cstddef>

namespace pxc::bench {

// Returns the signatures a second on every core, with RSA, or P-256 if `rsaBits` is 0. It times only the
// arithmetic: there is no padding or encoding, and ECDSA's nonces are made beforehand. Throws
// PXC_ERROR_UNAVAILABLE if it cannot run here.
double multiBufferRate(size_t rsaBits);

}  // namespace pxc::bench
