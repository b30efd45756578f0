// The shield's seccomp filters.
#pragma once

#include <linux/filter.h>
#include <sys/mman.h>

namespace pxc::shield {

// The arguments by which a filter knows the calls that the shield makes around a read or a write.
inline constexpr char kEmptyPath = '\0';
constexpr int kBounceMapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Makes the system calls fail by which a program could pass the shield by, and so read zeros, lose a write,
// or run something unshielded. It is inherited, and is installed only once.
void guardProgram(bool seesPinnedPages);

// Installs a filter of the program's own, which would not expect those calls, behind rules that allow them.
long installProgramFilter(long flags, const sock_fprog* program);

// These two share the program's memory, but keep their user when it gives that up. So they may do next to
// nothing.
void confinePager();
void confineSentinel(int process);

}  // namespace pxc::shield
