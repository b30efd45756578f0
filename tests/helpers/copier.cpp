// Copies its standard input to its standard output, which are files, by the family of calls that is named.
#include <linux/aio_abi.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <string_view>

namespace {

constexpr size_t kPiece = size_t{1} << 20;

long transferAsynchronously(bool reads, char* buffer, size_t size, off_t offset) {
  static aio_context_t context = 0;
  if (context == 0) syscall(SYS_io_setup, 1, &context);
  iocb request{.aio_lio_opcode = static_cast<__u16>(reads ? IOCB_CMD_PREAD : IOCB_CMD_PWRITE),
               .aio_fildes = reads ? 0U : 1U,
               .aio_buf = reinterpret_cast<size_t>(buffer),
               .aio_nbytes = size,
               .aio_offset = offset};
  iocb* requests = &request;
  io_event event{};
  if (syscall(SYS_io_submit, context, 1L, &requests) != 1) return -1;
  return syscall(SYS_io_getevents, context, 1L, 1L, &event, nullptr) == 1 ? event.res : -1;
}

long transfer(std::string_view method, bool reads, char* buffer, size_t size, off_t offset) {
  const size_t third = size / 3 / 4096 * 4096;
  const std::array parts = {iovec{buffer, third}, iovec{buffer + third, size - third}};
  if (method == "pread") return reads ? pread(0, buffer, size, offset) : pwrite(1, buffer, size, offset);
  if (method == "readv") return reads ? readv(0, parts.data(), 2) : writev(1, parts.data(), 2);
  if (method == "preadv")
    return reads ? preadv(0, parts.data(), 2, offset) : pwritev(1, parts.data(), 2, offset);
  if (method == "preadv2")
    return reads ? preadv2(0, parts.data(), 2, -1, 0) : pwritev2(1, parts.data(), 2, -1, 0);
  if (method == "syscall")
    return syscall(reads ? SYS_pread64 : SYS_pwrite64, reads ? 0 : 1, buffer, size, offset);
  if (method == "stdio")
    return static_cast<long>(reads ? std::fread(buffer, 1, size, stdin)
                                   : std::fwrite(buffer, 1, size, stdout));
  if (method == "aio") return transferAsynchronously(reads, buffer, size, offset);
  return reads ? read(0, buffer, size) : write(1, buffer, size);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  alignas(4096) std::array<char, kPiece> buffer;
  long size = 0;
  for (off_t offset = 0; (size = transfer(argv[1], true, buffer.data(), kPiece, offset)) > 0;
       offset += size) {
    if (transfer(argv[1], false, buffer.data(), size, offset) != size) break;
  }
  if (size != 0) std::perror("copier");
  return size != 0 ? 1 : 0;
}
