#include "shield/pager/sentinel.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shield/common/system_call.h"
#include "shield/pager/filters.h"
#include "shield/pager/tasks.h"

namespace pxc::shield {
namespace {

constexpr char kStopRequest = '!';
constexpr char kWarning = 'w';
constexpr char kQuery = '?';

std::array<uint64_t, 2> identityOf(int descriptor) {
  struct stat status {};
  sys(SYS_fstat, descriptor, &status);
  return {status.st_dev, status.st_ino};
}

}  // namespace

void Sentinel::start() {
  // A forked child's descriptor 2 may be a file of the program's by now.
  if (process_ < 0) errorsFile_ = identityOf(STDERR_FILENO);
  reason_ = {};
  isQueryPending_ = hasLeftStandardError_ = false;
  must(sys(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets_.data()),
       "make a pair of sockets");
  process_ = static_cast<int>(must(sys(SYS_pidfd_open, sys(SYS_getpid), 0), "watch the program"));
  static Sentinel* started = nullptr;
  started = this;
  startThread([] { started->run(); });
  sys(SYS_close, sockets_[1]);
}

void Sentinel::requestStop(ExitStatus status, const Text& reason) {
  if (!reason_.empty()) return;
  status_ = status;
  reason_ = reason;
  sys(SYS_write, socket(), &kStopRequest, 1);
}

bool Sentinel::hasFirstStandardError() const { return identityOf(STDERR_FILENO) == errorsFile_; }

bool Sentinel::hasProgramLeftStandardError() {
  // Only one query is outstanding at a time, or the socket would fill while the program is stopped.
  if (!isQueryPending_.exchange(true)) sys(SYS_write, socket(), &kQuery, 1);
  return hasLeftStandardError_;
}

void Sentinel::warn(const Text& warning) {
  warning_ = warning;
  sys(SYS_write, socket(), &kWarning, 1);
}

// The caller closes the copy at once. Keeping it would hold a pipe open after the program closed it.
int Sentinel::duplicateStandardError() const {
  return static_cast<int>(sys(SYS_pidfd_getfd, process_, STDERR_FILENO, 0));
}

void Sentinel::answer(char message) {
  const int errors = duplicateStandardError();
  const bool isFirst = identityOf(errors) == errorsFile_;
  if (message == kWarning && isFirst) warning_.report(errors);
  sys(SYS_close, errors);
  hasLeftStandardError_ = errors == -EBADF || (errors >= 0 && !isFirst);
  isQueryPending_ = false;
}

void Sentinel::run() {
  std::array kept = {sockets_[1], process_};
  isolateTask(kept, "pxc-sentinel");
  confineSentinel(process_);
  reportStarted();

  char message = 0;
  while (sys(SYS_read, sockets_[1], &message, 1) == 1 && message != kStopRequest) answer(message);
  const bool wasAskedToStop = message == kStopRequest;
  Text("stopped the program: ", wasAskedToStop ? reason_ : Text("its pager was killed"))
      .report(duplicateStandardError());
  sys(SYS_exit_group, wasAskedToStop ? status_ : ExitStatus::Failed);
  __builtin_trap();
}

}  // namespace pxc::shield
