// The system calls that map and unmap memory, as the shield makes them. Each gives the negative of its error.
#pragma once

#include <cstdint>

namespace pxc::shield {

long mapMemory(uintptr_t address, uintptr_t size, long protection, long flags, long file, long offset);
// For glibc's mapping of a thread's stack, which has the thread's descriptor at its top.
long mapThreadStack(uintptr_t address, uintptr_t size, long protection, long flags);
long unmapMemory(uintptr_t address, uintptr_t size);
long remapMemory(uintptr_t address, uintptr_t oldSize, uintptr_t size, long flags, uintptr_t to);
long adviseOnMemory(uintptr_t address, uintptr_t size, long advice);
long lockMemory(uintptr_t address, uintptr_t size, long flags);
long lockAllMemory(long flags);
// Gives the break, which is the old one if it failed.
uintptr_t moveBreak(uintptr_t address);

// When a thread ends, the kernel writes to its descriptor, and does not wait for a missing page. So that
// stays clear.
void keepDescriptorClear(uintptr_t end);

}  // namespace pxc::shield
