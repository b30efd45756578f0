// The gl backend, when its driver runs out of memory or is reset. libepoxy calls through pointers, which
// these tests replace.
#include <epoxy/gl.h>

#include <atomic>

#include "tests/support/faults/trials.h"

namespace pxc::test {
namespace {

std::atomic<GLenum> injectedError = GL_NO_ERROR;

template <auto* Pointer, typename Function = std::remove_pointer_t<decltype(Pointer)>>
struct Hook;

template <auto* Pointer, typename Result, typename... Arguments>
struct Hook<Pointer, Result (*)(Arguments...)> {
  using Function = Result (*)(Arguments...);

  static void install(Function replacement) { original = std::exchange(*Pointer, replacement); }

  static Result callDriver(Arguments... arguments) {
    // The first call looks the function up, and stores it over ours.
    struct Reinstall : NonCopyable {
      Function ours = *Pointer;
      ~Reinstall() override {
        if (*Pointer != ours) install(ours);
      }
    } const reinstall;
    return original(arguments...);
  }

  static Result callOrFail(Arguments... arguments) {
    if (!shouldFail(Fault::OutOfMemory)) return callDriver(arguments...);
    injectedError = GL_OUT_OF_MEMORY;
    return Result();
  }

  static inline Function original = nullptr;
};

template <auto*... Pointers>
void makeFallible() {
  (Hook<Pointers>::install(Hook<Pointers>::callOrFail), ...);
}

// Mesa reports a reset only when it is asked.
template <auto* Pointer>
void makeResettable() {
  Hook<Pointer>::install([]() -> GLenum {
    return shouldFail(Fault::SilentLoss) ? GL_UNKNOWN_CONTEXT_RESET : Hook<Pointer>::callDriver();
  });
}

void installHooks() {
  makeFallible<&glBufferData, &glBufferStorage, &glBufferStorageEXT, &glCopyBufferSubData, &glCopyPixels,
               &glDrawArrays, &glDrawPixels, &glMapBufferRange, &glReadPixels, &glRenderbufferStorage,
               &glTexImage2D, &glTexSubImage2D>();
  makeResettable<&glGetGraphicsResetStatus>();
  makeResettable<&glGetGraphicsResetStatusKHR>();
  Hook<&glFinish>::install([] {
    if (shouldFail(Fault::LossAtWait)) injectedError = GL_CONTEXT_LOST;
    Hook<&glFinish>::callDriver();
  });
  // Errors come in no order, so the driver's own, which follow from ours, go first.
  Hook<&glGetError>::install([] {
    const GLenum error = Hook<&glGetError>::callDriver();
    return error != GL_NO_ERROR ? error : injectedError.exchange(GL_NO_ERROR);
  });
}

EngineHandle hookedEngine(const char* cipher) {
  engine();
  static bool isHooked = false;
  if (!std::exchange(isHooked, true)) installHooks();
  return createEngine("gl", variantName(), cipher);
}

}  // namespace

TEST_CASE("an engine stays usable after running out of memory" * doctest::test_suite("gl/fault")) {
  checkUnderOutOfMemory(hookedEngine("aes-128-ctr").get(), [](pxc_engine* on) {
    for (const char* cipher : {"aes-128-ctr", "chacha20"}) useCipher(on, cipher);
  });
}

TEST_CASE("a reset is noticed, and never forgotten" * doctest::test_suite("gl/fault:reset")) {
  const Vector vector = Vector::make(cipherNamed("chacha20"), 100, 1);
  for (const Fault loss : {Fault::LossAtWait, Fault::SilentLoss}) {
    checkUnderLoss(
        loss, [] { return hookedEngine("chacha20"); },
        [&](pxc_engine* on) { checkEncrypts(on, vector, importKey(on, "chacha20", vector.secret)); });
  }
}

}  // namespace pxc::test
