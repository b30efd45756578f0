#include "base/parallel_output.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/streaming_copy.h"

namespace pxc {

ParallelOutput::ParallelOutput(File& file, uint64_t size) : file_(file) {
  const int descriptor = file.descriptor();
  const int flags = fcntl(descriptor, F_GETFL);
  const std::optional<uint64_t> oldSize = file.size();
  if (!oldSize || (flags & O_APPEND) != 0) return;
  const off_t end = lseek(descriptor, static_cast<off_t>(size), SEEK_CUR);
  if (end < 0) failSystem("seek in", "the output");
  start_ = end - size;

  // Writes to one file on tmpfs take turns, but page faults on it do not.
  struct statfs system {};
  isMapped_ = !getenv("NOMAP") && (flags & O_ACCMODE) == O_RDWR && fstatfs(descriptor, &system) == 0 &&
              system.f_type == TMPFS_MAGIC && (*oldSize >= *start_ + size || ftruncate(descriptor, end) == 0);
}

// Populating the pages reports a full file system as an error, where touching them would raise SIGBUS.
bool ParallelOutput::writeMapped(uint64_t offset, ByteView bytes) const {
  const uint64_t lead = offset % static_cast<uint64_t>(getpagesize());
  const size_t size = lead + bytes.size();
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(),
                     static_cast<off_t>(offset - lead));
  if (pages == MAP_FAILED) return false;
  const bool isPopulated = madvise(pages, size, MADV_POPULATE_WRITE) == 0;
  if (isPopulated) streamingCopy(static_cast<uint8_t*>(pages) + lead, bytes);
  munmap(pages, size);
  return isPopulated;
}

void ParallelOutput::write(uint64_t offset, ByteView bytes) {
  if (!start_) return file_.write(bytes);
  if (!isMapped_ || !writeMapped(*start_ + offset, bytes)) file_.writeAt(*start_ + offset, bytes);
}

}  // namespace pxc
