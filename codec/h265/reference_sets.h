// Derives a picture's reference picture set (7.4.8 and 8.3.2) from its header.
#pragma once

#include "codec/h265/syntax.h"

namespace pxc::h265 {

// `earlier` has the SPS's sets from which this one may be predicted.
ShortTermSet shortTermSetOf(const CodedShortTermSet& coded, std::span<const ShortTermSet> earlier);

struct SetEntry {
  enum class Kind : uint8_t { Before, After, LongTerm };

  Kind kind;
  int32_t picOrderCnt;
  uint32_t knownBits;  // a long-term picture may be named by only the low bits of its count
  bool isUsed;         // otherwise the picture is only kept for later ones
};

// Throws PXC_ERROR_FORMAT if the set is larger than any level allows.
std::vector<SetEntry> referenceSetOf(const Sps& sps, const SliceHeader& header, int32_t picOrderCnt);

}  // namespace pxc::h265
