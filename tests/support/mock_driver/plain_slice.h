// The two kinds of picture that the mock driver does decode, since their result needs no samples.
#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>
#include <span>

namespace pxc::test::mock {

// One CAVLC slice with no residual: all grey, or all skipped, which copies a reference.
struct PlainSlice {
  bool isGrey;
  bool isLongTerm;
  uint32_t number;  // the copied reference's frame_num, or its LongTermFrameIdx
};

// `slice` begins with its start code.
std::optional<PlainSlice> readPlainSlice(std::span<const uint8_t> slice,
                                         const StdVideoH264SequenceParameterSet& sps,
                                         const StdVideoH264PictureParameterSet& pps);

}  // namespace pxc::test::mock
