#include "vault/store/subprocess.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/file.h"
#include "base/owned.h"
#include "vault/protocol/key.h"

namespace pxc::vault {
namespace {

void releaseSharedKey(uint8_t* key) {
  wipe({key, kMasterKeySize});
  munmap(key, kMasterKeySize);
}

// A pipe would leave the key in the kernel's freed pages.
Owned<uint8_t, releaseSharedKey> mapSharedKey() {
  void* page = mmap(nullptr, kMasterKeySize, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) failSystem("map", "a page for the master key");
  Owned<uint8_t, releaseSharedKey> key(static_cast<uint8_t*>(page));
  if (mlock(page, kMasterKeySize) != 0) {
    fail(PXC_ERROR_OUT_OF_MEMORY, "cannot lock memory for the master key; raise the limit with 'ulimit -l'");
  }
  excludeFromDumps({key.get(), kMasterKeySize});
  return key;
}

// The signal is SIGTERM and not SIGKILL, so that a prompt can turn the terminal's echo back on.
void exitWithParent(pid_t parent) {
  sigset_t ending;
  sigemptyset(&ending);
  for (const int number : {SIGINT, SIGTERM}) {
    static_cast<void>(signal(number, SIG_DFL));
    sigaddset(&ending, number);
  }
  pthread_sigmask(SIG_UNBLOCK, &ending, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) _exit(1);
}

// The report is a status in one byte, and then its message.
[[noreturn]] void runChild(const std::function<Secret()>& work, uint8_t* key, File report) {
  bestEffort([&] {
    const auto tell = [&](pxc_status status, const char* message) {
      report.write(viewOf(static_cast<char>(status) + std::string(message)));
    };
    try {
      copySecret(key, work().view().first(kMasterKeySize));
      tell(PXC_OK, "");
    } catch (const Error& error) {
      tell(error.status(), error.what());
    } catch (const std::exception& error) {
      tell(PXC_ERROR_INTERNAL, error.what());
    }
  });
  _exit(0);
}

}  // namespace

Secret deriveMasterKeyInSubprocess(const std::function<Secret()>& work) {
  const auto key = mapSharedKey();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) failSystem("make", "a pipe");
  File fromChild(ends[0], "the unlocking process's pipe");
  const pid_t parent = getpid();
  pid_t child = 0;
  {
    File toParent(ends[1], "the unlocking process's pipe");
    child = fork();
    if (child < 0) failSystem("start", "a process to unlock the store");
    if (child == 0) {
      prctl(PR_SET_DUMPABLE, 0);
      exitWithParent(parent);
      runChild(work, key.get(), std::move(toParent));
    }
  }

  Bytes report(8 * kKiB);
  report.resize(fromChild.read(report));
  int ending = 0;
  while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
  }
  if (report.empty()) {
    fail(PXC_ERROR_INTERNAL,
         "the process that unlocks the store was killed by signal {}; if nobody stopped it, check that there "
         "is enough memory for scrypt",
         WTERMSIG(ending));
  }
  if (report[0] != PXC_OK)
    throw Error(static_cast<pxc_status>(report[0]), {report.begin() + 1, report.end()});
  return Secret::copyOf({key.get(), kMasterKeySize});
}

}  // namespace pxc::vault
