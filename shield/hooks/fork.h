// A fork whose child is shielded before it runs an instruction of the program's.
//
// The kernel's own event for a fork needs CAP_SYS_PTRACE, and would leave the child with nobody to evict for
// it.
#pragma once

namespace pxc::shield {

// As glibc's _Fork, with that exit signal. It gives the negative of its error.
long forkShielded(long signal);

}  // namespace pxc::shield
