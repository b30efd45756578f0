// AES encryption of XTS's sector numbers. It needs no shared memory, so it can run beside the inverse tables.
//
// Layout: each lane holds eight bytes of the S-box in registers, and lookups are shuffles.
// Bound: two shuffles a lookup; it runs once for 32 sectors.
// Timing: a shuffle takes the same time whichever lanes it reads.
#pragma once

#include "cuda/messages.cuh"

namespace pxc::cuda {

class TweakAes {
 public:
  PXC_DEVICE_FN TweakAes() : low_(0), high_(0) {
    const uint* entries = kTables.aes + threadIdx.x % kLanes * 8;
    for (uint i = 0; i < 4; ++i) {
      low_ |= (entries[i] >> 8 & 0xff) << (8 * i);
      high_ |= (entries[4 + i] >> 8 & 0xff) << (8 * i);
    }
  }

  // The whole warp must call this.
  PXC_DEVICE_FN uvec4 encrypt(uvec4 s, const uvec4* schedule, uint rounds) const {
    s = s ^ schedule[0];
    PXC_ROLLED
    for (uint round = 1; round <= rounds; ++round) {
      s = uvec4(column(s.x, s.y, s.z, s.w), column(s.y, s.z, s.w, s.x), column(s.z, s.w, s.x, s.y),
                column(s.w, s.x, s.y, s.z));
      if (round < rounds) s = uvec4(mixColumn(s.x), mixColumn(s.y), mixColumn(s.z), mixColumn(s.w));
      s = s ^ schedule[round];
    }
    return s;
  }

 private:
  // Only the lowest byte of the argument and of the result is significant.
  PXC_DEVICE_FN uint lookUp(uint word) const {
    const uint lane = word >> 3 & (kLanes - 1);
    return __byte_perm(__shfl_sync(~0U, low_, lane), __shfl_sync(~0U, high_, lane), word & 7);
  }

  PXC_DEVICE_FN uint column(uint a, uint b, uint c, uint d) const {
    return __byte_perm(__byte_perm(lookUp(a), lookUp(b >> 8), 0x40),
                       __byte_perm(lookUp(c >> 16), lookUp(d >> 24), 0x40), 0x5410);
  }

  uint low_;
  uint high_;
};

}  // namespace pxc::cuda
