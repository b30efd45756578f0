// A thread pool.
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

// `worker` is unique to the thread, and is less than the number of workers. `number` is the job's index.
using Job = std::function<void(size_t worker, size_t number)>;

// The threads start when they are first needed, block signals, and sleep between runs.
class Workers : public NonCopyable {
 public:
  Workers();
  ~Workers() override;

  // Runs each stage for every number below `count`, and finishes one stage before it starts the next. The
  // calling thread is a worker, and does all the work if no other can start. After an exception no more jobs
  // start, and the exception of the earliest failed job is rethrown.
  void run(size_t workers, size_t count, std::initializer_list<Job> stages);

 private:
  class Threads;
  std::unique_ptr<Threads> threads_;
  pid_t process_ = 0;
};

}  // namespace pxc
