#pragma once

#include "codec/h264/syntax.h"
#include "vk/video/session.h"

namespace pxc::vk {

// Hands a picture's two parameter sets to the driver.
void setH264Parameters(VideoSession& session, const h264::Sps& sps, const h264::Pps& pps,
                       StdVideoH264LevelIdc maxLevel);

}  // namespace pxc::vk
