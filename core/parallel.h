// Shares work among threads that last only as long as the call.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>

namespace pxc {

size_t usableCores();
// How many threads a call may keep busy.
size_t mostWorkers();

// No two threads have the same worker number, which is below the count of workers.
using Job = std::function<void(size_t worker, size_t number)>;

// Runs each stage for every number below `count`, and finishes one stage before it starts the next. The
// calling thread is a worker, and does it all if no other can start. After an exception no more jobs start,
// and that of the first job is thrown.
void inParallel(size_t workers, size_t count, std::initializer_list<Job> stages);

}  // namespace pxc
