#pragma once

#include "codec/nal_codec.h"

namespace pxc::h264 {

extern const NalCodec kCodec;

}  // namespace pxc::h264
