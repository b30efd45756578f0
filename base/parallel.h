// Shares work among threads.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <initializer_list>

#include "base/owned.h"

namespace pxc {

size_t usableCores();
// How many threads a call may keep busy.
size_t maxWorkers();

// No two threads have the same worker number, which is below the count of workers.
using Job = std::function<void(size_t worker, size_t number)>;

// Its threads start when they are first needed, take no signals, and sleep between runs.
class Workers : public NonCopyable {
 public:
  Workers();
  ~Workers() override;

  // Runs each stage for every number below `count`, and finishes one stage before it starts the next. The
  // calling thread is a worker, and does it all if no other can start. After an exception no more jobs start,
  // and that of the first job is thrown.
  void run(size_t workers, size_t count, std::initializer_list<Job> stages);

 private:
  class Threads;
  std::unique_ptr<Threads> threads_;
  pid_t process_ = 0;
};

}  // namespace pxc
