// The shield's versions of the system calls that map and unmap memory. Each returns a negative errno on
// failure.
#pragma once

#include <cstdint>

namespace pxc::shield {

long mapMemory(uintptr_t address, uintptr_t size, long protection, long flags, long file, long offset);
// Maps a thread stack for glibc, which puts the thread descriptor at its top.
long mapThreadStack(uintptr_t address, uintptr_t size, long protection, long flags);
long unmapMemory(uintptr_t address, uintptr_t size);
long remapMemory(uintptr_t address, uintptr_t oldSize, uintptr_t size, long flags, uintptr_t to);
long adviseOnMemory(uintptr_t address, uintptr_t size, long advice);
long lockMemory(uintptr_t address, uintptr_t size, long flags);
long lockAllMemory(long flags);
// Returns the new program break, or the old one on failure.
uintptr_t moveBreak(uintptr_t address);

// Keeps a thread descriptor in the clear. The kernel writes to it when the thread exits, and does not wait
// for a missing page.
void keepDescriptorClear(uintptr_t end);

}  // namespace pxc::shield
