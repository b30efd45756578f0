#include "shield/pager/sentinel.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shield/common/system_call.h"
#include "shield/pager/filters.h"
#include "shield/pager/tasks.h"

namespace pxc::shield {
namespace {

constexpr char kAlarm = '!';
constexpr char kWarning = 'w';
constexpr char kQuestion = '?';

std::array<uint64_t, 2> identityOf(int descriptor) {
  struct stat status {};
  sys(SYS_fstat, descriptor, &status);
  return {status.st_dev, status.st_ino};
}

}  // namespace

void Sentinel::post() {
  // A forked child's descriptor 2 may be a file of the program's by now.
  if (process_ < 0) errorsFile_ = identityOf(STDERR_FILENO);
  reason_ = {};
  isAsked_ = hasLeftStandardError_ = false;
  must(sys(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line_.data()), "make a pair of sockets");
  process_ = static_cast<int>(must(sys(SYS_pidfd_open, sys(SYS_getpid), 0), "watch the program"));
  static Sentinel* posted = nullptr;
  posted = this;
  startThread([] { posted->watch(); });
  sys(SYS_close, line_[1]);
}

void Sentinel::alarm(ExitStatus status, const Text& reason) {
  if (!reason_.empty()) return;
  status_ = status;
  reason_ = reason;
  sys(SYS_write, line(), &kAlarm, 1);
}

bool Sentinel::hasFirstStandardError() const { return identityOf(STDERR_FILENO) == errorsFile_; }

bool Sentinel::hasProgramLeftStandardError() {
  // One question at a time, or the line would fill while the program is stopped.
  if (!isAsked_.exchange(true)) sys(SYS_write, line(), &kQuestion, 1);
  return hasLeftStandardError_;
}

void Sentinel::warn(const Text& warning) {
  warning_ = warning;
  sys(SYS_write, line(), &kWarning, 1);
}

// A copy that it kept would hold a pipe open after the program closed it.
int Sentinel::borrowStandardError() const {
  return static_cast<int>(sys(SYS_pidfd_getfd, process_, STDERR_FILENO, 0));
}

void Sentinel::answer(char message) {
  const int errors = borrowStandardError();
  const bool isFirst = identityOf(errors) == errorsFile_;
  if (message == kWarning && isFirst) warning_.report(errors);
  sys(SYS_close, errors);
  hasLeftStandardError_ = errors == -EBADF || (errors >= 0 && !isFirst);
  isAsked_ = false;
}

void Sentinel::watch() {
  std::array kept = {line_[1], process_};
  shedAllBut(kept, "pxc-sentinel");
  confineSentinel(process_);
  reportStarted();

  char message = 0;
  while (sys(SYS_read, line_[1], &message, 1) == 1 && message != kAlarm) answer(message);
  const bool wasAlarmed = message == kAlarm;
  Text("stopped the program: ", wasAlarmed ? reason_ : Text("its pager was killed"))
      .report(borrowStandardError());
  sys(SYS_exit_group, wasAlarmed ? status_ : ExitStatus::Failed);
  __builtin_trap();
}

}  // namespace pxc::shield
