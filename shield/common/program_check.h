// Checks whether a program would load the shield and let it manage its memory.
#pragma once

#include "shield/common/text.h"

namespace pxc::shield {

struct Verdict {
  long error = 0;  // the negative errno that exec must fail with
  Text reason;     // empty if the error is an ordinary exec failure
};

// Checks the file at `path`, relative to `folder`. For a script, it checks the interpreter.
Verdict checkProgram(int folder, const char* path, const char* library);

}  // namespace pxc::shield
