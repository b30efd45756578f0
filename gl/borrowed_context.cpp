#include "gl/borrowed_context.h"

#include <dlfcn.h>

#include "gl/saved_state.h"

namespace pxc::gl {
namespace {

// A library that the application has not loaded holds none of its contexts.
void* currentContextOf(const char* name, const char* function) {
  const Owned<void, dlclose> library(dlopen(name, RTLD_LAZY | RTLD_NOLOAD));
  const auto getter = library ? reinterpret_cast<void* (*)()>(dlsym(library.get(), function)) : nullptr;
  return getter != nullptr ? getter() : nullptr;
}

class BorrowedContext : public Context {
 public:
  BorrowedContext() {
    if (handle_ == nullptr) fail(PXC_ERROR_STATE, "no OpenGL context is current on this thread");
    driver_ = Driver::current();
  }

  void checkUsable() const override {
    checkCurrent();
    checkProgramCanChange();
  }

  void run(const std::function<void()>& action) override {
    checkCurrent();
    if (saved_) return action();
    clearErrors();
    saved_.emplace(driver_);
    try {
      checkErrors();
      action();
      checkErrors();
    } catch (...) {
      saved_.reset();
      clearErrors();
      throw;
    }
    saved_.reset();
  }

 private:
  void checkCurrent() const {
    if (currentContext() != handle_)
      fail(PXC_ERROR_STATE, "make the engine's OpenGL context current on this thread first");
  }

  void* handle_ = currentContext();
  std::optional<SavedState> saved_;
};

}  // namespace

void* currentGlxContext() {
  void* context = currentContextOf("libGLX.so.0", "glXGetCurrentContext");
  return context != nullptr ? context : currentContextOf("libGL.so.1", "glXGetCurrentContext");
}

void* currentContext() {
  void* egl = currentContextOf("libEGL.so.1", "eglGetCurrentContext");
  return egl != nullptr ? egl : currentGlxContext();
}

std::unique_ptr<Context> borrowCurrentContext() { return std::make_unique<BorrowedContext>(); }

}  // namespace pxc::gl
