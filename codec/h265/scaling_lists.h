#pragma once

#include "codec/h265/syntax.h"

namespace pxc::h265 {

// Tables 7-5 and 7-6.
ScalingLists defaultScalingLists();
// Reads scaling_list_data() (7.3.4), and resolves its predictions.
ScalingLists readScalingLists(NalReader& reader);

}  // namespace pxc::h265
