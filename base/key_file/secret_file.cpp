#include "base/key_file/secret_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace pxc {
namespace {

// O_DIRECT reads whole disk blocks, which are no larger than this. A Secret is page-aligned.
constexpr size_t kDirectBlockSize = 4 * kKiB;

// Stops early where O_DIRECT is refused, and leaves any error for an ordinary read to report.
size_t readDirect(const File& file, MutableBytes to) {
  const int flags = fcntl(file.descriptor(), F_GETFL);
  if (flags < 0 || fcntl(file.descriptor(), F_SETFL, flags | O_DIRECT) != 0) return 0;
  const ssize_t size = read(file.descriptor(), to.data(), to.size());
  // Standard input shares its flags with other processes.
  fcntl(file.descriptor(), F_SETFL, flags);
  return std::max<ssize_t>(size, 0);
}

}  // namespace

Secret readSecret(File& file, size_t maxSize) {
  // The buffer is sized to the file, since RLIMIT_MEMLOCK may be low. A file that reports no size may be one
  // of the kernel's, and still have contents.
  const uint64_t declared = file.size().value_or(0);
  const size_t wanted = (declared != 0 ? std::min<uint64_t>(declared, maxSize) : maxSize) + 1;
  Secret room(roundUp(wanted, kDirectBlockSize));
  size_t size = declared != 0 ? std::min(readDirect(file, room.bytes()), wanted) : 0;
  size += file.read(room.bytes().first(wanted).subspan(size));
  evictFromPageCache(file);
  return Secret::copyOf(room.view().first(size));
}

void evictFromPageCache(const File& file) {
  if (!file.size()) return;
  // Only clean pages can be dropped. Where either call fails, the file system offers no other way.
  fdatasync(file.descriptor());
  posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
}

}  // namespace pxc
