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
  if ((flags & O_ACCMODE) != O_RDWR || fstatfs(descriptor, &system) != 0 || system.f_type != TMPFS_MAGIC)
    return;
  if (*oldSize < *start_ + size && ftruncate(descriptor, end) != 0) failSystem("extend", "the output");
  void* pages = mmap(nullptr, end, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (pages != MAP_FAILED) mapped_ = {static_cast<uint8_t*>(pages), static_cast<size_t>(end)};
}

ParallelOutput::~ParallelOutput() {
  if (!mapped_.empty()) munmap(mapped_.data(), mapped_.size());
}

// Populating the pages fails on a full file system, where touching them would raise SIGBUS. They are then
// unmapped, so that they do not count as this process's memory.
bool ParallelOutput::writeMapped(uint64_t offset, ByteView bytes) const {
  const uint64_t lead = offset % static_cast<uint64_t>(getpagesize());
  const MutableBytes pages = mapped_.subspan(offset - lead, lead + bytes.size());
  if (madvise(pages.data(), pages.size(), MADV_POPULATE_WRITE) != 0) return false;
  streamingCopy(&pages[lead], bytes);
  madvise(pages.data(), pages.size(), MADV_DONTNEED);
  return true;
}

void ParallelOutput::write(uint64_t offset, ByteView bytes) {
  if (!start_) return file_.write(bytes);
  if (mapped_.empty() || !writeMapped(*start_ + offset, bytes)) file_.writeAt(*start_ + offset, bytes);
}

}  // namespace pxc
