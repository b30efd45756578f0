// Fatal errors. The shield fails closed: it never lets the program continue after one.
#pragma once

#include "shield/common/text.h"

namespace pxc::shield {

enum class ExitStatus { Failed = 1, Forged = 3 };

using Stopper = void (*)(ExitStatus status, const Text& reason);
// The stopper is null while the caller is a program thread, which can report and exit by itself.
void setStopper(Stopper stopper);

[[noreturn]] void stopProgram(const Text& reason, ExitStatus status = ExitStatus::Failed);
// Returns the result of a system call, or stops the program if the result is an error.
long must(long result, const char* action);

}  // namespace pxc::shield
