// How the shield gives up: it never lets the program run on.
#pragma once

#include "shield/common/text.h"

namespace pxc::shield {

enum class ExitStatus { Failed = 1, Forged = 3 };

using Stopper = void (*)(ExitStatus status, const Text& reason);
// Null, for as long as the caller is a thread of the program, which can report and exit by itself.
void setStopper(Stopper stopper);

[[noreturn]] void stopProgram(const Text& reason, ExitStatus status = ExitStatus::Failed);
// Passes on the result of a system call, unless that is an error.
long must(long result, const char* action);

}  // namespace pxc::shield
