// The two kinds of picture that the mock driver does understand, since what they decode to needs no samples.
#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <span>

namespace pxc::test::mock {

// One CAVLC slice with no residual: all grey, or all skipped, which copies a reference.
struct PlainSlice {
  bool isGrey;
  bool isLongTerm;
  uint32_t number;  // of that reference: its frame_num, or its long-term index
};

// `slice` begins with its start code.
std::optional<PlainSlice> readPlainSlice(std::span<const uint8_t> slice,
                                         const StdVideoH264SequenceParameterSet& sps,
                                         const StdVideoH264PictureParameterSet& pps);

}  // namespace pxc::test::mock
