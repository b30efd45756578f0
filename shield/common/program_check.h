// Whether a program would load the shield, and leave its memory to it.
#pragma once

#include "shield/common/text.h"

namespace pxc::shield {

struct Verdict {
  long error = 0;  // the negative of what exec is to fail with
  Text reason;     // empty if that is an ordinary failure of exec
};

// Of the file at that path from that folder, or of its interpreter if it is a script.
Verdict checkProgram(int folder, const char* path, const char* library);

}  // namespace pxc::shield
