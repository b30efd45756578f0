#include "base/streaming_copy.h"

#include <algorithm>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace pxc {

void streamingCopy(uint8_t* to, ByteView from) {
#ifdef __SSE2__
  constexpr size_t kLine = 64;
  constexpr size_t kAhead = 2 * kKiB;
  const size_t head = std::min(from.size(), -reinterpret_cast<uintptr_t>(to) % kLine);
  to = std::copy_n(from.data(), head, to);
  for (from = from.subspan(head); from.size() >= kLine; from = from.subspan(kLine), to += kLine) {
    __builtin_prefetch(&from[std::min(kAhead, from.size() - 1)], 0, 2);
    for (size_t at = 0; at < kLine; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from.data() + at)));
    }
  }
  _mm_sfence();
#endif
  std::ranges::copy(from, to);
}

}  // namespace pxc
