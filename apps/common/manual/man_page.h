#pragma once

#include "apps/common/manual/outline.h"

namespace pxc::app::manual {

// Returns a section 1 man page in roff.
std::string manPage(const Command& program);

}  // namespace pxc::app::manual
