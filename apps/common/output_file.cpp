#include "apps/common/output_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "base/host_crypto.h"

namespace pxc::app {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> removeOnSignal = nullptr;

extern "C" void removeAndEnd(int signal) {
  if (const char* name = removeOnSignal.load()) unlink(name);
  kill(getpid(), signal);
}

void removeIfInterrupted(const char* name) {
  removeOnSignal = name;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = removeAndEnd;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(signal, &action, nullptr);
  }
}

std::string hiddenNameIn(const fs::path& folder) {
  std::array<uint8_t, 8> random{};
  fillRandom(random);
  return folder / (".pixelcrypt-" + toHex(random));
}

std::string procPath(const File& file) { return fmt::format("/proc/self/fd/{}", file.descriptor()); }

// Returns the link in /proc/PID/fd that the path resolves through, if there is one.
std::optional<fs::path> descriptorLinkOf(const std::string& name) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  fs::path path = fs::absolute(name, error);
  for (int links = 0; links < kMaxLinks && fs::is_symlink(path, error); ++links) {
    const fs::path folder = fs::canonical(path.parent_path(), error);
    struct statfs system {};
    if (folder.filename() == "fd" && statfs(folder.c_str(), &system) == 0 &&
        system.f_type == PROC_SUPER_MAGIC)
      return folder / path.filename();
    path = folder / fs::read_symlink(path, error);
  }
  return std::nullopt;
}

// A duplicate shares the position and O_APPEND, which opening the descriptor's path again would lose.
File duplicateForWriting(int descriptor, const std::string& name) {
  // An inherited descriptor is never close-on-exec, so one that is belongs to this program.
  if (fcntl(descriptor, F_GETFD) != 0 || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
    fail(PXC_ERROR_IO, "{} is not open for writing", name);
  return {fcntl(descriptor, F_DUPFD_CLOEXEC, 0), name};
}

// Only files and pipes are checked. Terminals and sockets have separate input and output, and a disk can be
// rewritten in place.
void refuseIfAnInput(const OutputRequest& request) {
  const auto statusOf = [](const std::string& path, int standard, struct stat& status) {
    return (path == "-" ? fstat(standard, &status) : stat(path.c_str(), &status)) == 0;
  };
  struct stat output {};
  if (!statusOf(request.path, STDOUT_FILENO, output) ||
      !(S_ISREG(output.st_mode) || S_ISFIFO(output.st_mode)))
    return;
  for (const std::string& path : request.inputs) {
    struct stat input {};
    if (statusOf(path, STDIN_FILENO, input) && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino) {
      fail(PXC_ERROR_ARGUMENT, "{} is also an input; choose another output",
           request.path == "-" ? "standard output" : request.path);
    }
  }
}

}  // namespace

bool isStream(const std::string& path) {
  std::error_code error;
  return path == "-" || fs::is_other(path, error) || descriptorLinkOf(path);
}

void OutputFile::refuseIfItIs(const std::string& input) const {
  refuseIfAnInput({.path = request_.path, .inputs = {input}});
}

OutputFile::OutputFile(OutputRequest request) : request_(std::move(request)) {
  const std::string& path = request_.path;
  refuseIfAnInput(request_);
  if (isStream(path)) {
    openStream();
    return;
  }
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_directory(status) || !fs::path(path).has_filename())
    fail(PXC_ERROR_IO, "the output '{}' must name a file, not a folder", path);
  if (fs::exists(fs::symlink_status(path, error)) && !request_.force) failExisting();
  target_ = fs::exists(status) ? fs::canonical(path) : fs::absolute(path);
  openUnnamed();
}

OutputFile::~OutputFile() {
  if (hiddenName_.empty()) return;
  unlink(hiddenName_.c_str());
  removeOnSignal = nullptr;
}

void OutputFile::failExisting() const {
  fail(PXC_ERROR_IO, "{} exists; {}", request_.path, request_.ifItExists);
}

void OutputFile::openStream() {
  const std::string& path = request_.path;
  const std::optional<fs::path> link = descriptorLinkOf(path);
  const auto isIn = [&](const char* folder) {
    std::error_code error;
    return link->parent_path() == fs::canonical(folder, error);
  };
  if (path == "-") {
    file_.emplace(duplicateForWriting(STDOUT_FILENO, "standard output"));
  } else if (link && (isIn("/proc/self/fd") || isIn("/proc/thread-self/fd"))) {
    file_.emplace(duplicateForWriting(std::stoi(link->filename()), path));
  } else {
    // Only another process's descriptor can be a regular file here.
    file_.emplace(File::open(path, fs::is_regular_file(path) ? O_WRONLY | O_APPEND : O_WRONLY, path));
  }
}

void OutputFile::openUnnamed() {
  const mode_t mode = request_.isPrivate ? 0600 : 0666;
  int descriptor = open(target_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (descriptor < 0) {
    hiddenName_ = hiddenNameIn(target_.parent_path());
    removeIfInterrupted(hiddenName_.c_str());
    descriptor = open(hiddenName_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  }
  if (descriptor < 0) {
    removeOnSignal = nullptr;
    failSystem("create", request_.path);
  }
  file_.emplace(descriptor, request_.path);
}

std::string OutputFile::url() const {
  if (isatty(file_->descriptor()) != 0)
    fail(PXC_ERROR_ARGUMENT, "a video is not written to a terminal; name a file, or use a pipe");
  if (target_.empty()) return fmt::format("pipe:{}", file_->descriptor());
  return "file:" + (hiddenName_.empty() ? procPath(*file_) : hiddenName_);
}

fs::path OutputFile::scratchFolder() const {
  return target_.empty() ? fs::temp_directory_path() : target_.parent_path();
}

void OutputFile::giveName() {
  const char* target = target_.c_str();
  const auto linkAs = [&](const char* name) {
    return linkat(AT_FDCWD, procPath(*file_).c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  };
  if (hiddenName_.empty()) {
    if (linkAs(target)) return;
    if (errno != EEXIST) failSystem("create", request_.path);
    hiddenName_ = hiddenNameIn(target_.parent_path());
    removeIfInterrupted(hiddenName_.c_str());
    if (!linkAs(hiddenName_.c_str())) failSystem("create", request_.path);
  }
  if (!request_.force) {
    if (renameat2(AT_FDCWD, hiddenName_.c_str(), AT_FDCWD, target, RENAME_NOREPLACE) == 0) return;
    // Some file systems lack RENAME_NOREPLACE, so all that is left is to check beforehand.
    if (errno == EEXIST || access(target, F_OK) == 0) failExisting();
  }
  if (rename(hiddenName_.c_str(), target) != 0) failSystem("create", request_.path);
}

void OutputFile::startWriteback() const {
  // A failure is the fsync's to report.
  if (!target_.empty()) sync_file_range(file_->descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void OutputFile::commit(bool durable) {
  if (target_.empty()) return;
  if (durable && fsync(file_->descriptor()) != 0) failSystem("write", request_.path);
  giveName();
  if (durable)
    bestEffort([&] { fsync(File::open(target_.parent_path(), O_RDONLY | O_DIRECTORY, "").descriptor()); });
}

File openScratchFile(const fs::path& folder) {
  std::string name = folder / ".pixelcrypt-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) failSystem("make a temporary file in", folder.native());
  unlink(name.c_str());
  return {descriptor, "a temporary file in " + folder.native()};
}

}  // namespace pxc::app
