#pragma once

#include "codec/nal_codec.h"

namespace pxc::h265 {

extern const NalCodec kCodec;

}  // namespace pxc::h265
