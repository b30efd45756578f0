#pragma once

#include "tests/oracles/h264_reference.h"

namespace pxc::test {

// A valid random H.264 stream with what x264 never writes: long-term references, every MMCO, all three values
// of pic_order_cnt_type and gaps in frame_num. Each macroblock is noise, or a copy from a random reference,
// so a wrong reference gives wrong pixels. A sample's time is its index in decoding order.
reference::CodedClip syntheticStream(uint32_t seed, uint32_t pictures = 80);

}  // namespace pxc::test
