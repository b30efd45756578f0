#include "bench/shield/runs.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <future>

#include "bench/child.h"
#include "bench/run.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

Timing timeOne(const Command& command) {
  const File nothing = File::open("/dev/null", O_RDONLY, "/dev/null");
  MemoryFile output;
  MemoryFile errors;
  bool succeeded = false;
  const double seconds =
      secondsOf([&] { succeeded = awaitChild(spawnChild(command, nothing, output.file(), errors.file())); });
  if (!succeeded) {
    const std::string said = errors.contents();
    fail(PXC_ERROR_INTERNAL, "{} failed: {}", command.front(), said.substr(0, said.find('\n')));
  }
  return {seconds, output.contents()};
}

}  // namespace

MemoryFile::MemoryFile() : file_(memfd_create("pixelcrypt-bench", MFD_CLOEXEC), "a file in memory") {
  if (file_.descriptor() < 0) failSystem("make", "a file in memory");
}

MemoryFile MemoryFile::ofRandomBytes(uint64_t size) {
  MemoryFile made;
  // Commands inherit it, since they may not open the descriptors of a program that forbids core dumps.
  fcntl(made.file_.descriptor(), F_SETFD, 0);
  made.file_.write(reference::randomBytes(size, size));
  return made;
}

std::string MemoryFile::path() const { return fmt::format("/proc/self/fd/{}", file_.descriptor()); }

std::string MemoryFile::contents() {
  Bytes bytes(file_.size().value_or(0));
  file_.rewind();
  file_.read(bytes);
  return {bytes.begin(), bytes.end()};
}

Timing timeCommand(const Command& command, size_t instances) {
  std::vector<std::future<Timing>> others;
  for (size_t i = 1; i < instances; ++i) others.push_back(std::async(std::launch::async, timeOne, command));
  Timing all = timeOne(command);
  for (std::future<Timing>& other : others) {
    const Timing timing = other.get();
    if (timing.output != all.output) fail(PXC_ERROR_INTERNAL, "instances of {} disagree", command.front());
    all.seconds += timing.seconds;
  }
  all.seconds /= static_cast<double>(instances);
  return all;
}

}  // namespace pxc::bench
