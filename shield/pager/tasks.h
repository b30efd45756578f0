// Code that runs in the program's memory, but on none of its stacks, and unknown to libc.
#pragma once

#include <span>

namespace pxc::shield {

using Body = void (*)();

// Each gets a copy of the descriptors and of the signal mask, and must call reportStarted, for which these
// wait.
void startThread(Body body);
// A process that is not the caller's child, so that the program's wait never sees it.
void startOrphan(Body body);
void reportStarted();
// Closes the other descriptors, and drops the capabilities.
void shedAllBut(std::span<int> descriptors, const char* name);

// On a stack that is never evicted. For one thread at a time.
void runOnOwnStack(Body body);
// The stack grows down from `top`.
extern "C" int pxc_shield_call_on_stack(void* argument, int (*function)(void*), void* top);

}  // namespace pxc::shield
