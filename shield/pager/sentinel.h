// A thread of the program that only waits, with descriptors of its own.
//
// It passes on the pager's warning, and ends the program when the pager says so, or dies. Its own end tells
// the pager of an exit or an exec.
#pragma once

#include <atomic>

#include "shield/pager/stop.h"

namespace pxc::shield {

class Sentinel {
 public:
  // Leaves the caller the two descriptors below, for the pager.
  void post();
  // Readable once the sentinel has ended.
  int line() const { return line_[0]; }
  // The program's pidfd.
  int process() const { return process_; }

  // Only the first counts.
  void alarm(ExitStatus status, const Text& reason);
  // Whether descriptor 2 is the file that it was when the program began.
  bool hasFirstStandardError() const;
  // For the pager, which has descriptors of its own. The answer is as of the call before.
  bool hasProgramLeftStandardError();
  // Once. It is dropped if standard error is no longer the file that it was at the start.
  void warn(const Text& warning);

 private:
  [[noreturn]] void watch();
  void answer(char message);
  int borrowStandardError() const;

  std::array<int, 2> line_{};
  int process_ = -1;
  ExitStatus status_{};
  std::atomic<bool> isAsked_ = false;
  std::atomic<bool> hasLeftStandardError_ = false;
  Text reason_;
  Text warning_;
  std::array<uint64_t, 2> errorsFile_{};  // its device and inode
};

}  // namespace pxc::shield
