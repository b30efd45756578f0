#pragma once

#include "core/backend.h"

namespace pxc {

// Throws unless the backend gives the standards' known answers.
void selfTest(Backend& backend);

}  // namespace pxc
