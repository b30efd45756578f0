// The shield's seccomp filters.
#pragma once

#include <linux/filter.h>
#include <sys/mman.h>

namespace pxc::shield {

// The arguments by which a filter recognises the calls that the shield makes around a read or a write.
inline constexpr char kEmptyPath = '\0';
constexpr int kBounceMapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Blocks the system calls with which a program could bypass the shield, and so read zeros, lose a write, or
// run something unshielded. The filter is inherited, and is installed only once.
void installGuardFilters(bool seesPinnedPages);

// Installs the program's own filter, behind rules that allow the shield's calls, which that filter would not
// expect.
long installProgramFilter(long flags, const sock_fprog* program);

// The pager and the sentinel share the program's memory, but keep their user when the program drops
// privileges. So these filters allow them very few system calls.
void confinePager();
void confineSentinel(int process);

}  // namespace pxc::shield
