#include "python/native/shutdown.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace pxc::python {
namespace {

namespace nb = nanobind;

// A call may be stuck in the kernel, on a pipe or a network mount.
constexpr auto kMaxShutdownWait = std::chrono::seconds(5);

std::atomic<int> runningCalls = 0;
std::atomic<bool> hasShutDown = false;
thread_local bool isExitingThread = false;

void sleepIfShuttingDown() {
  if (!isShuttingDown()) return;
  --runningCalls;
  for (;;) pause();
}

void shutDown(void* /*unused*/) noexcept {
  // multiprocessing drops a child's exit handlers without running them.
  if (!isExitingThread) return;
  hasShutDown = true;
  const nb::gil_scoped_release released;
  const auto deadline = std::chrono::steady_clock::now() + kMaxShutdownWait;
  while (runningCalls > 0 && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

ReleasedGil::ReleasedGil() {
  ++runningCalls;
  state_ = PyEval_SaveThread();
  sleepIfShuttingDown();
}

ReleasedGil::~ReleasedGil() {
  sleepIfShuttingDown();
  PyEval_RestoreThread(state_);
  --runningCalls;
}

bool isShuttingDown() { return hasShutDown && !isExitingThread; }

void registerShutdown() {
  pthread_atfork(nullptr, nullptr, [] { runningCalls = 0; });
  // Another exit handler may save a model, or join a thread that does. atexit frees this argument only when
  // all of them have run.
  nb::module_::import_("atexit").attr("register")(
      nb::cpp_function([](nb::handle) { isExitingThread = true; }), nb::capsule(&runningCalls, shutDown));
}

}  // namespace pxc::python
