// Starts tasks that share the program's memory, but use none of its stacks and are unknown to libc.
#pragma once

#include <span>

namespace pxc::shield {

using Body = void (*)();

// Each task gets a copy of the descriptors and the signal mask, and must call reportStarted(). These two
// functions wait for that call.
void startThread(Body body);
// Starts a process that is not the caller's child, so that the program's wait() never sees it.
void startDetachedProcess(Body body);
void reportStarted();
// Names the task, closes all but the given descriptors, and drops its capabilities.
void isolateTask(std::span<int> descriptors, const char* name);

// Runs the body on a stack that is never evicted. Only one thread may do so at a time.
void runOnOwnStack(Body body);
// The stack grows down from `top`.
extern "C" int pxc_shield_call_on_stack(void* argument, int (*function)(void*), void* top);

}  // namespace pxc::shield
