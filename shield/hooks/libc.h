// The C library in this process.
//
// Its own calls of mmap and the like, as for malloc and threads' stacks, never go through a symbol that a
// preloaded library could take. So the shield puts a jump at the start of each such function.
#pragma once

#include <initializer_list>

#include "shield/common/range.h"

namespace pxc::shield::libc {

// Before the others. It stops the program unless that is glibc 2.34 or later.
void find();
bool holdsCodeAt(const void* address);
// libc's own, whoever else defines that name. It stops the program if there is none.
void* symbol(const char* name);

struct Diversion {
  template <typename Function>
  Diversion(const char* from, Function* to) : name(from), replacement(reinterpret_cast<uintptr_t>(to)) {}

  const char* name;
  uintptr_t replacement;
};

// Only while there is one thread. The originals can no longer be called.
void divert(std::initializer_list<Diversion> diversions);

// Turns a system call's result into a libc function's, with errno.
long resultOf(long result);

}  // namespace pxc::shield::libc
