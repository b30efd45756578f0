#include "shield/pager/userfault.h"

#include <fcntl.h>
#include <linux/aio_abi.h>
#include <sys/ioctl.h>

#include "shield/common/system_call.h"
#include "shield/pager/stop.h"

namespace pxc::shield {
namespace {

// UFFDIO_MOVE came with Linux 6.8, so Debian 12's headers lack it.
struct MoveRequest {
  uint64_t to;
  uint64_t from;
  uint64_t size;
  uint64_t mode;
  int64_t moved;
};
constexpr unsigned long kMoveRequest = _IOWR(UFFDIO, 0x05, MoveRequest);
constexpr uint64_t kMoveFeature = 1 << 16;
constexpr uint64_t kMoveWithoutWaking = 1;

// UFFD_USER_MODE_ONLY is never used, since a system call on an evicted page would fail under it.
long newUserfault() {
  constexpr int kFlags = O_CLOEXEC | O_NONBLOCK;
  const long made = sys(SYS_userfaultfd, kFlags);
  if (made >= 0) return made;
  const long device = sys(SYS_open, "/dev/userfaultfd", O_RDWR | O_CLOEXEC);
  if (device < 0) return made;
  const long given = sys(SYS_ioctl, device, USERFAULTFD_IOC_NEW, kFlags);
  sys(SYS_close, device);
  return given;
}

}  // namespace

void Userfault::open() {
  const long made = newUserfault();
  if (made == -EPERM) {
    stopProgram(Text("user ", sys(SYS_geteuid),
                     " may not use userfaultfd; give it read and write access to /dev/userfaultfd, or run "
                     "'sysctl vm.unprivileged_userfaultfd=1'. A container must also allow it"));
  }
  if (made == -ENOSYS) stopProgram(Text("this kernel has no userfaultfd; use one with CONFIG_USERFAULTFD"));
  descriptor_ = static_cast<int>(must(made, "make a userfaultfd"));
  uffdio_api api{UFFD_API, UFFD_FEATURE_THREAD_ID | UFFD_FEATURE_EVENT_REMOVE | UFFD_FEATURE_EVENT_UNMAP |
                               UFFD_FEATURE_PAGEFAULT_FLAG_WP};
  if (control(UFFDIO_API, &api) < 0)
    stopProgram(Text("this kernel's userfaultfd cannot write-protect; use Linux 5.11 or later"));
  canMove_ = (api.features & kMoveFeature) != 0;
}

// An AIO poll holds a reference to its file, and is cancelled only when the address space is freed. This one
// waits for no event.
void Userfault::tieToAddressSpace() const {
  aio_context_t context = 0;
  const iocb poll{.aio_lio_opcode = IOCB_CMD_POLL, .aio_fildes = static_cast<uint32_t>(descriptor_)};
  const iocb* requests = &poll;
  long error = sys(SYS_io_setup, 1, &context);
  if (error == 0) error = sysWithCookie(SYS_io_submit, context, 1, &requests);
  if (error < 0) {
    stopProgram(Text("cannot keep the userfaultfd open: ", SystemError{error},
                     "; the kernel needs CONFIG_AIO, and room under 'sysctl fs.aio-max-nr'"));
  }
}

long Userfault::control(unsigned long request, void* argument) const {
  return sys(SYS_ioctl, descriptor_, request, argument);
}

long Userfault::registerRange(Range range) const {
  uffdio_register request{{range.begin, range.size()},
                          UFFDIO_REGISTER_MODE_MISSING | UFFDIO_REGISTER_MODE_WP};
  return control(UFFDIO_REGISTER, &request);
}

long Userfault::unregisterRange(Range range) const {
  uffdio_range request{range.begin, range.size()};
  return control(UFFDIO_UNREGISTER, &request);
}

long Userfault::fill(Range range, const void* from) const {
  uffdio_copy request{range.begin, addressOf(from), range.size()};
  const long result = control(UFFDIO_COPY, &request);
  return request.copy > 0 ? request.copy : result;
}

long Userfault::move(uintptr_t page, uintptr_t to) const {
  MoveRequest request{to, page, kPageSize, kMoveWithoutWaking};
  return control(kMoveRequest, &request);
}

long Userfault::writeProtect(uintptr_t page) const {
  uffdio_writeprotect request{{page, kPageSize}, UFFDIO_WRITEPROTECT_MODE_WP};
  return control(UFFDIO_WRITEPROTECT, &request);
}

void Userfault::wake(uintptr_t page) const {
  uffdio_range request{page, kPageSize};
  control(UFFDIO_WAKE, &request);
}

bool Userfault::isChanging(uintptr_t page) const {
  uffdio_writeprotect request{{page, kPageSize}, UFFDIO_WRITEPROTECT_MODE_DONTWAKE};
  return control(UFFDIO_WRITEPROTECT, &request) == -EAGAIN;
}

std::span<uffd_msg> Userfault::read(std::span<uffd_msg> room) const {
  const long size = sys(SYS_read, descriptor_, room.data(), room.size_bytes());
  return room.first(size == -EAGAIN ? 0 : must(size, "read the program's faults") / sizeof(uffd_msg));
}

}  // namespace pxc::shield
