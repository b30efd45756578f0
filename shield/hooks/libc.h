// Finds and patches the C library of this process.
//
// libc's internal calls to mmap and the like, as for malloc and thread stacks, never go through a symbol that
// a preloaded library could interpose. So the shield writes a jump at the start of each such function.
#pragma once

#include <initializer_list>

#include "shield/common/range.h"

namespace pxc::shield::libc {

// Locates libc, and must be called first. It stops the program unless libc is glibc 2.34 or later.
void find();
bool holdsCodeAt(const void* address);
// Returns libc's own definition, even if another library interposes the name. Stops the program if there is
// none.
void* symbol(const char* name);

struct Patch {
  template <typename Function>
  Patch(const char* from, Function* to) : name(from), replacement(reinterpret_cast<uintptr_t>(to)) {}

  const char* name;
  uintptr_t replacement;
};

// Call this only while the process has one thread. The original functions can no longer be called.
void applyPatches(std::initializer_list<Patch> patches);

// Converts a raw system call result to libc's convention of -1 and errno.
long resultOf(long result);

}  // namespace pxc::shield::libc
