// A watchdog thread in the program, with its own descriptor table.
//
// It prints the pager's warning, and ends the program when the pager asks it to or dies. Its own exit tells
// the pager that the program has exited or called exec.
#pragma once

#include <atomic>

#include "shield/pager/stop.h"

namespace pxc::shield {

class Sentinel {
 public:
  // Starts the thread. The caller is left with the two descriptors below, to pass to the pager.
  void start();
  // This socket becomes readable once the sentinel has exited.
  int socket() const { return sockets_[0]; }
  // The program's pidfd.
  int process() const { return process_; }

  // Asks the sentinel to end the program. Only the first request counts.
  void requestStop(ExitStatus status, const Text& reason);
  // Returns true if descriptor 2 is still the file that it was when the program started.
  bool hasFirstStandardError() const;
  // Lets the pager, which has its own descriptors, ask whether the program has closed or replaced standard
  // error. The answer lags by one call.
  bool hasProgramLeftStandardError();
  // Call this at most once. The warning is dropped if standard error is no longer the original file.
  void warn(const Text& warning);

 private:
  [[noreturn]] void run();
  void answer(char message);
  int duplicateStandardError() const;

  std::array<int, 2> sockets_{};
  int process_ = -1;
  ExitStatus status_{};
  std::atomic<bool> isQueryPending_ = false;
  std::atomic<bool> hasLeftStandardError_ = false;
  Text reason_;
  Text warning_;
  std::array<uint64_t, 2> errorsFile_{};  // the device and inode of the original standard error
};

}  // namespace pxc::shield
