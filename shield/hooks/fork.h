// Replaces fork: the child is shielded before it runs any of the program's code.
//
// userfaultfd's own fork event needs CAP_SYS_PTRACE, and would leave the child with no pager to evict its
// pages.
#pragma once

namespace pxc::shield {

// Works like glibc's _Fork with the given exit signal, but returns a negative errno.
long forkShielded(long signal);

}  // namespace pxc::shield
