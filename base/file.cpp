#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace pxc {

void failSystem(std::string_view action, std::string_view name) {
  fail(PXC_ERROR_IO, "cannot {} {}: {}", action, name, std::generic_category().message(errno));
}

File File::open(const std::string& path, int flags, std::string name) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC);
  if (descriptor < 0) failSystem("open", name);
  return {descriptor, std::move(name)};
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<uint64_t> File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

size_t File::read(MutableBytes to) {
  size_t done = 0;
  while (done < to.size()) {
    const ssize_t step = ::read(descriptor_, to.data() + done, to.size() - done);
    if (step == 0) break;
    if (step < 0 && errno != EINTR) failSystem("read", name_);
    if (step > 0) done += static_cast<size_t>(step);
  }
  return done;
}

void File::write(ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t step = ::write(descriptor_, bytes.data(), bytes.size());
    if (step < 0 && errno != EINTR) failSystem("write", name_);
    if (step > 0) bytes = bytes.subspan(static_cast<size_t>(step));
  }
}

size_t File::readAt(uint64_t offset, MutableBytes to) const {
  size_t done = 0;
  while (done < to.size()) {
    const ssize_t step =
        pread(descriptor_, to.data() + done, to.size() - done, static_cast<off_t>(offset + done));
    if (step == 0) break;
    if (step < 0 && errno != EINTR) failSystem("read", name_);
    if (step > 0) done += static_cast<size_t>(step);
  }
  return done;
}

void File::writeAt(uint64_t offset, ByteView bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t step =
        pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (step < 0 && errno != EINTR) failSystem("write", name_);
    if (step > 0) done += static_cast<size_t>(step);
  }
}

void File::rewind() {
  if (lseek(descriptor_, 0, SEEK_SET) != 0) failSystem("rewind", name_);
}

}  // namespace pxc
