// Reads and writes during which the kernel may hold the program's pages where eviction cannot see it.
//
// FUSE, NFS and their kin do direct I/O without pinning, and may do it on a file that did not ask for it.
// Without UFFDIO_MOVE, no pin is seen at all. Such a transfer goes through an unshielded bounce buffer.
#pragma once

#include <linux/aio_abi.h>

namespace pxc::shield {

// The system calls of read's and write's families.
bool isFileIo(long number);

enum class Cancellation { Ignored, Honoured };
// Takes the call's own arguments, and gives the negative of its error.
long doFileIo(Cancellation cancellation, long number, int file, long buffer, long size, long offset = 0,
              long flags = 0);

// io_submit. A request that would need a bounce buffer gets EINVAL, as if the file had no asynchronous I/O.
long submitAsynchronousIo(long context, long count, iocb* const* requests);

}  // namespace pxc::shield
