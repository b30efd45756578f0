#include "shield/hooks/exec.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "shield/common/program_check.h"
#include "shield/common/system_call.h"
#include "shield/hooks/process.h"

namespace pxc::shield {
namespace {

using Entries = std::span<char* const>;

bool isPreload(std::string_view entry) { return entry.starts_with(kPreloadPrefix); }

// If there are several LD_PRELOAD entries, the dynamic loader uses the last.
std::string_view preloadsOf(Entries entries) {
  const auto last = std::find_if(entries.rbegin(), entries.rend(), isPreload);
  return last != entries.rend() ? *last + kPreloadPrefix.size() : "";
}

// Builds the new environment, with the library first in LD_PRELOAD. `room` must hold the entries, three more
// pointers, and the text of LD_PRELOAD.
void restoreEnvironment(Entries entries, const char* settings, const char** room) {
  const std::string_view library = process().library.data();
  const std::string_view others = preloadsOf(entries);
  char* const preload = reinterpret_cast<char*>(room + entries.size() + 3);
  char* end = std::ranges::copy(kPreloadPrefix, preload).out;
  if (std::string_view(others.begin(), std::ranges::find(others, ':')) != library) {
    end = std::ranges::copy(library, end).out;
    if (!others.empty()) *end++ = ':';
  }
  *std::ranges::copy(others, end).out = '\0';

  const char** next = std::ranges::remove_copy_if(entries, room, isPreload).out;
  *next++ = preload;
  *next++ = settings;
  *next = nullptr;
}

}  // namespace

long execShielded(int folder, const char* path, char* const* arguments, char* const* environment,
                  long flags) {
  if (path == nullptr) return -EFAULT;
  const bool isDescriptor = *path == '\0' && (flags & AT_EMPTY_PATH) != 0;
  const Verdict verdict = checkProgram(
      folder, isDescriptor ? Text("/proc/self/fd/", folder).terminated() : path, process().library.data());
  if (!verdict.reason.empty()) verdict.reason.report(STDERR_FILENO);
  if (verdict.error != 0) return verdict.error;

  size_t count = 0;
  while (environment != nullptr && environment[count] != nullptr) ++count;
  const Entries entries(environment, count);
  const size_t size = (count + 3) * sizeof(char*) + kPreloadPrefix.size() +
                      std::string_view(process().library.data()).size() + preloadsOf(entries).size() + 2;
  // posix_spawn's child has a small stack, and anything that it maps stays mapped in its parent.
  std::array<const char*, 1024> stackRoom;
  const long room = size <= sizeof stackRoom
                        ? static_cast<long>(addressOf(stackRoom.data()))
                        : sys(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room < 0) return room;
  // Settings that are already in the environment are kept, so that pixelcrypt-shield can run under itself.
  const Text settings = process().settings.encoded();
  restoreEnvironment(entries,
                     findEntry(environment, kSettingsPrefix) == nullptr ? settings.terminated() : nullptr,
                     pointerAt<const char*>(room));

  const long error = folder == AT_FDCWD && flags == 0
                         ? sysWithCookie(SYS_execve, path, arguments, room)
                         : sysWithCookie(SYS_execveat, folder, path, arguments, room, flags);
  if (size > sizeof stackRoom) sys(SYS_munmap, room, size);
  return error;
}

}  // namespace pxc::shield
