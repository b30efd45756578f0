// The objects behind the C API's handles.
#pragma once

#include <mutex>
#include <set>

#include "api/released_sizes.h"
#include "base/parallel.h"
#include "engine/backend.h"

namespace pxc::age {
class StepRunner;
}

namespace pxc::api {

struct Engine {
  explicit Engine(std::unique_ptr<Backend> opened);

  std::unique_ptr<Backend> backend;
  std::string warning;
  std::set<const Cipher*> tested;
  std::string passedOver;
  Workers workers;
  // The mutex is recursive, because a call that holds it may drop the last reference to a key.
  std::recursive_mutex mutex;
  std::shared_ptr<age::StepRunner> ageRunner;  // made when it is first needed
};

// Returns null for a null name. Throws unless the engine has the cipher, and it passes its self-test.
const Cipher* cipherOn(Engine& engine, const char* name);

// Throws if the backend fails its self-test.
std::unique_ptr<pxc_engine> testedEngineOn(std::unique_ptr<Backend> backend);

using EnginePtr = std::shared_ptr<Engine>;
using Lock = std::lock_guard<std::recursive_mutex>;

// Holds something that a backend made, keeps its engine alive, and destroys it under the engine's lock.
template <typename T>
struct OnEngine : NonCopyable {
  OnEngine(EnginePtr owner, std::unique_ptr<T> made) : engine(std::move(owner)), object(std::move(made)) {}
  ~OnEngine() override {
    const Lock lock(engine->mutex);
    object.reset();
  }

  EnginePtr engine;
  std::unique_ptr<T> object;
};

// Turns the exception being handled into a status and this thread's message.
pxc_status recordFailure() noexcept;

template <typename Action>
pxc_status guarded(Action&& action) noexcept {
  return callFromC<recordFailure>(action);
}

// Runs the body of a create call. `make` returns the new handle.
template <typename T, typename Make>
pxc_status creating(T** result, Make&& make) noexcept {
  return guarded([&] {
    required(result, "the place for the result") = nullptr;
    *result = make().release();
  });
}

[[noreturn]] void failAuthentication();
[[noreturn]] void failPadding();

}  // namespace pxc::api

struct pxc_engine {
  pxc::api::EnginePtr engine;
};

struct pxc_buffer : pxc::api::OnEngine<pxc::Buffer> {
  using OnEngine::OnEngine;
  pxc::Memory memory = object->memory();
  uint64_t size = 0;
};

struct pxc_key {
  std::shared_ptr<pxc::api::OnEngine<pxc::Key>> held;
  const pxc::Cipher* cipher;

  const pxc::api::EnginePtr& engine() const { return held->engine; }
  const pxc::Key& key() const { return *held->object; }
  // Each throws unless the key was made for that use.
  const pxc::Cipher& cipherToRun() const;
  const pxc::Key& parent() const;
};
