// Handles reads and writes during which the kernel may hold the program's pages in a way that eviction cannot
// detect.
//
// FUSE, NFS and similar file systems do direct I/O without pinning, and may do so even without O_DIRECT.
// Without UFFDIO_MOVE, eviction detects no pin at all. Such a transfer goes through an unshielded bounce
// buffer.
#pragma once

#include <linux/aio_abi.h>

namespace pxc::shield {

// Returns true for the system calls of the read and write families.
bool isFileIo(long number);

enum class Cancellation { Ignored, Honoured };
// Takes the system call's own arguments, and returns a negative errno on failure.
long doFileIo(Cancellation cancellation, long number, int file, long buffer, long size, long offset = 0,
              long flags = 0);

// Replaces io_submit. A request that would need a bounce buffer fails with EINVAL, as if the file did not
// support asynchronous I/O.
long submitAsynchronousIo(long context, long count, iocb* const* requests);

}  // namespace pxc::shield
