// The functions that the library exports. Each wraps the next definition of the same name.
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <cstdarg>

#include "shield/common/system_call.h"
#include "shield/common/text.h"
#include "shield/hooks/fork.h"
#include "shield/hooks/libc.h"
#include "shield/hooks/memory.h"
#include "shield/pager/tasks.h"

using namespace pxc::shield;

namespace {

template <typename Function>
Function* nextDefinition(Function* /*wrapper*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-*,bugprone-reserved-identifier,cert-dcl50-cpp)
extern "C" {

// The page with the arguments stays clear, so main's frame must start below it.
int __libc_start_main(void* main, int count, char** arguments, void* init, void* fini, void* loaderFini,
                      void* stackEnd) {
  volatile char gap[pxc::kPageSize];
  gap[0] = 0;
  return nextDefinition(__libc_start_main, __func__)(main, count, arguments, init, fini, loaderFini,
                                                     stackEnd) +
         gap[0];
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*), void* argument) {
  void* stack = nullptr;
  size_t size = 0;
  // Unless the program supplied a stack, glibc reports zero as the stack's end.
  if (attributes != nullptr && pthread_attr_getstack(attributes, &stack, &size) == 0 &&
      addressOf(stack) + size != 0)
    keepDescriptorClear(addressOf(stack) + size);
  return nextDefinition(pthread_create, __func__)(thread, attributes, run, argument);
}

// A new link-map namespace would load its own libc, whose memory the shield would not see.
void* dlmopen(Lmid_t space, const char* file, int mode) {
  constexpr Lmid_t kInvalid = 1 << 30;  // so that dlerror has a reason too
  if (space != LM_ID_BASE)
    Text("dlmopen would load a second, unshielded libc; use dlopen").report(STDERR_FILENO);
  return nextDefinition(dlmopen, __func__)(space == LM_ID_BASE ? space : kInvalid, file, mode);
}

int clone(int (*run)(void*), void* stack, int flags, void* argument, ...) {
  if ((flags & ~CSIGNAL) == 0 && run != nullptr && stack != nullptr) {
    const long child = forkShielded(flags);
    if (child == 0) sys(SYS_exit_group, pxc_shield_call_on_stack(argument, run, stack));
    return static_cast<int>(libc::resultOf(child));
  }
  va_list more;
  va_start(more, argument);
  const std::array pointers = {va_arg(more, void*), va_arg(more, void*), va_arg(more, void*)};
  va_end(more);
  return nextDefinition(clone, __func__)(run, stack, flags, argument, pointers[0], pointers[1], pointers[2]);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-*,bugprone-reserved-identifier,cert-dcl50-cpp)
#pragma GCC visibility pop
