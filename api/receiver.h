#pragma once

#include "api/handles.h"
#include "api/owners.h"
#include "frames/preamble.h"

namespace pxc::api {

// As pxc_receiver_create, from the base key that has authenticated the preamble.
ReceiverHandle receiverWith(const OnEngine<Key>& baseKey, const frames::Preamble& preamble);

}  // namespace pxc::api
