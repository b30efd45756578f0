#include "base/tmpfs_mapping.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>

#include "base/streaming_copy.h"

namespace pxc {
namespace {

constexpr uint64_t kHugePageSize = 2 * kMiB;
// This is MADV_COLLAPSE, of Linux 6.1, which older C libraries do not name.
constexpr int kCollapse = 25;

}  // namespace

std::unique_ptr<TmpfsMapping> TmpfsMapping::of(const File& file, uint64_t size) {
  const int descriptor = file.descriptor();
  struct statfs system {};
  if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDWR || fstatfs(descriptor, &system) != 0 ||
      system.f_type != TMPFS_MAGIC)
    return nullptr;
  if (file.size() < size && ftruncate(descriptor, static_cast<off_t>(size)) != 0)
    failSystem("extend", "the output");
  // A huge page needs an aligned address.
  void* room =
      mmap(nullptr, size + kHugePageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) return nullptr;
  const MutableBytes reserved(static_cast<uint8_t*>(room), size + kHugePageSize);
  const MutableBytes mapped = reserved.subspan(-reinterpret_cast<uintptr_t>(room) % kHugePageSize, size);
  auto mapping = std::make_unique<TmpfsMapping>(reserved, mapped);
  if (mmap(mapped.data(), size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor, 0) == MAP_FAILED)
    return nullptr;
  return mapping;
}

TmpfsMapping::TmpfsMapping(MutableBytes reserved, MutableBytes mapped)
    : reserved_(reserved), mapped_(mapped), hugePages_(mapped.size() / kHugePageSize) {}

TmpfsMapping::~TmpfsMapping() { munmap(reserved_.data(), reserved_.size()); }

// The kernel collapses only a range that has a page. Where it cannot, small pages serve.
void TmpfsMapping::makeHuge(uint64_t page) {
  uint8_t* start = &mapped_[page * kHugePageSize];
  if (!hasHugePages_ || madvise(start, 1, MADV_POPULATE_WRITE) != 0) return;
  if (madvise(start, kHugePageSize, kCollapse) != 0 && errno != EAGAIN) hasHugePages_ = false;
}

bool TmpfsMapping::write(uint64_t offset, ByteView bytes) {
  const uint64_t endPage =
      std::min<uint64_t>(divideUp(offset + bytes.size(), kHugePageSize), hugePages_.size());
  for (uint64_t page = offset / kHugePageSize; page < endPage; ++page)
    std::call_once(hugePages_[page], &TmpfsMapping::makeHuge, this, page);

  // Populating the pages fails on a full file system, where touching them would raise SIGBUS. They are then
  // unmapped, so that they do not count as this process's memory.
  const uint64_t lead = offset % static_cast<uint64_t>(getpagesize());
  const MutableBytes pages = mapped_.subspan(offset - lead, lead + bytes.size());
  if (madvise(pages.data(), pages.size(), MADV_POPULATE_WRITE) != 0) return false;
  streamingCopy(&pages[lead], bytes);
  madvise(pages.data(), pages.size(), MADV_DONTNEED);
  return true;
}

}  // namespace pxc
