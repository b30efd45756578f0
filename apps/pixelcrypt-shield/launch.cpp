#include "apps/pixelcrypt-shield/launch.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "apps/common/library_path.h"
#include "base/file.h"
#include "shield/common/program_check.h"

namespace pxc::shield {
namespace {

constexpr const char* kLibraryName = "libpixelcrypt-shield.so";

std::string findLibrary() {
  std::string path = app::libraryPath(kLibraryName);
  if (path.find_first_of(" :$") != std::string::npos)
    fail(PXC_ERROR_UNSUPPORTED,
         "LD_PRELOAD cannot name {}; install pixelcrypt under a path with no space, colon or $", path);
  return path;
}

std::string findProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* path = secure_getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string candidate = (folder.empty() ? "." : folder) + "/" + name;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0)
      return candidate;
  }
  fail(PXC_ERROR_IO, "there is no program '{}' in PATH", name);
}

std::vector<std::string> environmentWith(const Settings& settings, const std::string& library) {
  std::vector<std::string> entries;
  std::string preload = std::string(kPreloadPrefix) + library;
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view entry = *next;
    if (entry.starts_with(kPreloadPrefix)) {
      preload += fmt::format(":{}", entry.substr(kPreloadPrefix.size()));
    } else if (!entry.starts_with(kSettingsPrefix)) {
      entries.emplace_back(entry);
    }
  }
  entries.push_back(preload);
  entries.emplace_back(settings.encoded().view());
  return entries;
}

// A core dump would put the window on disk. The setting lasts through fork and exec.
void keepMemoryOutOfCoreDumps() {
  constexpr const char* kFilter = "/proc/self/coredump_filter";
  if (access(kFilter, F_OK) != 0) return;  // this kernel makes no dumps
  // While the process is not dumpable, root owns the file. This process holds no secret, and exec makes it
  // dumpable anyway.
  prctl(PR_SET_DUMPABLE, 1);
  File::open(kFilter, O_WRONLY, kFilter).write(viewOf("0"));
}

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

void launch(const Settings& settings, std::vector<std::string> command) {
  const std::string library = findLibrary();
  const std::string program = findProgram(command.front());
  const Verdict verdict = checkProgram(AT_FDCWD, program.c_str(), library.c_str());
  if (!verdict.reason.empty()) throw Error(PXC_ERROR_UNSUPPORTED, verdict.reason.terminated());
  if (verdict.error == -ENOEXEC)
    fail(PXC_ERROR_FORMAT,
         "{} is neither a program nor a script; give a script a first line such as #!/bin/sh", program);
  std::vector<std::string> environment = environmentWith(settings, library);
  keepMemoryOutOfCoreDumps();
  errno = static_cast<int>(-verdict.error);
  if (verdict.error == 0) execve(program.c_str(), pointersTo(command).data(), pointersTo(environment).data());
  failSystem("run", program);
}

}  // namespace pxc::shield
