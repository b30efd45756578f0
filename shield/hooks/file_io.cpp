#include "shield/hooks/file_io.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>

#include <climits>

#include "shield/pager/filters.h"
#include "shield/pager/pager.h"
#include "vault/protocol/page_copy.h"

namespace pxc::shield {
namespace {

struct IoCall {
  long number;
  bool reads;
  bool isVectored;
};

constexpr auto kIoCalls = std::to_array<IoCall>({{SYS_read, true, false},
                                                 {SYS_write, false, false},
                                                 {SYS_pread64, true, false},
                                                 {SYS_pwrite64, false, false},
                                                 {SYS_readv, true, true},
                                                 {SYS_writev, false, true},
                                                 {SYS_preadv, true, true},
                                                 {SYS_pwritev, false, true},
                                                 {SYS_preadv2, true, true},
                                                 {SYS_pwritev2, false, true}});

// These file systems copy, except for direct I/O, where they pin. Block device nodes are on tmpfs.
constexpr auto kPinningFileSystems =
    std::to_array<long>({EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, TMPFS_MAGIC,
                         RAMFS_MAGIC, SQUASHFS_MAGIC, PROC_SUPER_MAGIC, SYSFS_MAGIC, CGROUP_SUPER_MAGIC,
                         CGROUP2_SUPER_MAGIC, ANON_INODE_FS_MAGIC});

// The kernel's MAX_RW_COUNT.
constexpr size_t kMaxTransfer = pageOf(INT_MAX);
// A longer transfer is split, so that little of it is in the clear at once.
constexpr size_t kMaxBounce = size_t{64} * kPageSize;

// fstatfs on a remote file system costs a round trip, so the last result is cached. A stale entry only costs
// a copy.
std::atomic<uint64_t> latestBouncedDevice = 0;

bool needsBounce(int file) {
  struct statx status {};
  if (const long error = sysWithCookie(SYS_statx, file, &kEmptyPath, AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                                       STATX_TYPE, &status);
      error < 0)
    return error != -EBADF;
  if (!S_ISREG(status.stx_mode) && !S_ISBLK(status.stx_mode)) return false;
  const uint64_t device = makedev(status.stx_dev_major, status.stx_dev_minor);
  if (device == latestBouncedDevice) return true;
  struct statfs system {};
  if (sysWithCookie(SYS_fstatfs, file, &system) < 0 ||
      std::ranges::count(kPinningFileSystems, system.f_type) == 0) {
    latestBouncedDevice = device;
    return true;
  }
  return !pager().seesPinnedPages() && (sys(SYS_fcntl, file, F_GETFL) & O_DIRECT) != 0;
}

// Copies between the bounce buffer and `parts`, starting `skipped` bytes into the parts.
void copyParts(std::span<const iovec> parts, size_t skipped, uint8_t* bounce, size_t size, bool toParts) {
  for (const iovec& part : parts) {
    const size_t from = std::min(part.iov_len, skipped);
    const size_t count = std::min(part.iov_len - from, size);
    uint8_t* const own = static_cast<uint8_t*>(part.iov_base) + from;
    copyClear(toParts ? own : bounce, toParts ? bounce : own, count);
    skipped -= from;
    bounce += count;
    size -= count;
  }
}

bool isAppend(const IoCall& call, int file, long flags) {
  return !call.reads && ((sys(SYS_fcntl, file, F_GETFL) & O_APPEND) != 0 ||
                         (call.number == SYS_pwritev2 && (flags & RWF_APPEND) != 0));
}

long bounceIo(const IoCall& call, int file, std::span<const iovec> parts, long offset, long flags) {
  size_t size = 0;
  for (const iovec& part : parts) size += std::min(part.iov_len, kMaxTransfer - size);
  // An append is never split, or another writer's data could land inside it.
  const size_t room =
      size > kMaxBounce && !isAppend(call, file, flags) ? kMaxBounce : std::max<size_t>(size, 1);
  const long mapped = sys(SYS_mmap, 0, room, PROT_READ | PROT_WRITE, kBounceMapping, -1, 0);
  if (mapped < 0) return mapped;
  sysWithCookie(SYS_madvise, mapped, room, MADV_WIPEONFORK);
  auto* const bounce = pointerAt<uint8_t>(mapped);

  size_t done = 0;
  long result = 0;
  do {
    const iovec piece{bounce, std::min(room, size - done)};
    // An offset of -1 means the current file position.
    const long at = offset < 0 ? offset : static_cast<long>(offset + done);
    if (!call.reads) copyParts(parts, done, bounce, piece.iov_len, false);
    result = call.isVectored ? sys(call.number, file, &piece, 1, at, 0, flags)
                             : sys(call.number, file, bounce, piece.iov_len, at);
    if (result <= 0) break;
    if (call.reads) copyParts(parts, done, bounce, result, true);
    done += result;
  } while (static_cast<size_t>(result) == room && done < size);
  wipeClear(bounce, room);
  sysWithCookie(SYS_munmap, mapped, room);
  return done != 0 ? static_cast<long>(done) : result;
}

}  // namespace

bool isFileIo(long number) { return std::ranges::count(kIoCalls, number, &IoCall::number) != 0; }

long doFileIo(Cancellation cancellation, long number, int file, long buffer, long size, long offset,
              long flags) {
  const IoCall& call = *std::ranges::find(kIoCalls, number, &IoCall::number);
  const bool isCancellable = cancellation == Cancellation::Honoured;
  if (needsBounce(file)) {
    // Cancellation is honoured only here, since cancelling later would leave the buffer unwiped.
    if (isCancellable) pthread_testcancel();
    const iovec only{pointerAt(buffer), static_cast<size_t>(size)};
    if (!call.isVectored) return bounceIo(call, file, {&only, 1}, offset, flags);
    if (size < 0 || size > IOV_MAX) return -EINVAL;
    return bounceIo(call, file, {pointerAt<iovec>(buffer), static_cast<size_t>(size)}, offset, flags);
  }
  int type = 0;
  // NOLINTNEXTLINE(cert-pos47-c,concurrency-thread-canceltype-asynchronous): as glibc does, around one call
  if (isCancellable) pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type);
  const long result = sys(number, file, buffer, size, offset, 0, flags);
  if (isCancellable) pthread_setcanceltype(type, nullptr);
  return result;
}

long submitAsynchronousIo(long context, long count, iocb* const* requests) {
  const auto isSafe = [](const iocb* request) {
    const uint16_t opcode = request->aio_lio_opcode;
    const bool hasBuffer = opcode == IOCB_CMD_PREAD || opcode == IOCB_CMD_PWRITE ||
                           opcode == IOCB_CMD_PREADV || opcode == IOCB_CMD_PWRITEV;
    return !hasBuffer || !needsBounce(static_cast<int>(request->aio_fildes));
  };
  if (count < 0) return -EINVAL;
  const long safe = std::find_if_not(requests, requests + count, isSafe) - requests;
  return safe == 0 && count > 0 ? -EINVAL : sysWithCookie(SYS_io_submit, context, safe, requests);
}

}  // namespace pxc::shield
