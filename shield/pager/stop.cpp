#include "shield/pager/stop.h"

#include <unistd.h>

#include "shield/common/system_call.h"

namespace pxc::shield {
namespace {

Stopper currentStopper = nullptr;

}  // namespace

void setStopper(Stopper stopper) { currentStopper = stopper; }

void stopProgram(const Text& reason, ExitStatus status) {
  if (currentStopper != nullptr) currentStopper(status, reason);
  reason.report(STDERR_FILENO);
  sys(SYS_exit_group, status);
  __builtin_trap();
}

long must(long result, const char* action) {
  if (result < 0) stopProgram(Text("cannot ", action, ": ", SystemError{result}));
  return result;
}

}  // namespace pxc::shield
