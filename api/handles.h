// What stands behind the C API's handles, and how a call crosses into C++.
#pragma once

#include <pixelcrypt/pixelcrypt.h>
#include <pixelcrypt/vulkan.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>

#include "engine/backend.h"
#include "base/parallel.h"

namespace pxc::api {

struct Engine {
  explicit Engine(std::unique_ptr<Backend> opened);

  std::unique_ptr<Backend> backend;
  std::string warning;
  std::set<const Cipher*> tested;
  std::string passedOver;
  Workers workers;
  // Recursive, because a call that holds it may drop the last reference to a key.
  std::recursive_mutex mutex;
};

// Throws if the backend fails its self-test.
std::unique_ptr<pxc_engine> testedEngineOn(std::unique_ptr<Backend> backend);

using EnginePtr = std::shared_ptr<Engine>;
using Lock = std::lock_guard<std::recursive_mutex>;

// Holds something that a backend made, keeps its engine alive, and destroys it under the engine's lock.
template <typename T>
struct OnEngine : Pinned {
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
  try {
    action();
    return PXC_OK;
  } catch (...) {
    return recordFailure();
  }
}

template <typename T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(PXC_ERROR_ARGUMENT, "{} is NULL", name);
  return *pointer;
}

// For a create call: `make` returns the new handle.
template <typename T, typename Make>
pxc_status creating(T** result, Make&& make) noexcept {
  return guarded([&] {
    required(result, "the place for the result") = nullptr;
    *result = make().release();
  });
}

ByteView requiredBytes(const void* data, size_t size, const char* name);

// The size that a struct had when it was first released.
template <typename T>
inline constexpr size_t kOldestSize = sizeof(T);
template <>
inline constexpr size_t kOldestSize<pxc_engine_options> = offsetof(pxc_engine_options, flags);
template <>
inline constexpr size_t kOldestSize<pxc_call_options> = offsetof(pxc_call_options, flags);
template <>
inline constexpr size_t kOldestSize<pxc_stream_options> = offsetof(pxc_stream_options, flags);
template <>
inline constexpr size_t kOldestSize<pxc_engine_info> = offsetof(pxc_engine_info, passed_over);
template <>
inline constexpr size_t kOldestSize<pxc_vulkan_device> = offsetof(pxc_vulkan_device, flags);

// A later release's struct is welcome as long as the fields that this one lacks are zero.
void checkStruct(const void* given, size_t oldestSize, size_t knownSize);

// The fields that an earlier release's struct lacks are zero.
template <typename T>
T readOptions(const T* given) {
  T options{};
  if (given == nullptr) return options;
  checkStruct(given, kOldestSize<T>, sizeof(T));
  std::memcpy(&options, given, std::min(given->struct_size, sizeof(T)));
  return options;
}

// Throws if a flag is set that this release does not know.
void checkFlags(uint64_t flags, uint64_t known);
// Whether the one flag that this release knows is set. Throws if another is.
bool hasFlag(uint64_t flags, uint64_t known);

// Call before doing any work, so that a wrong call changes nothing.
template <typename T>
T& resultStruct(T* given) {
  if (required(given, "the place for the result").struct_size < kOldestSize<T>)
    fail(PXC_ERROR_ARGUMENT, "struct_size is too small");
  return *given;
}

template <typename T>
void writeResult(T& place, T value) {
  value.struct_size = place.struct_size;
  std::memcpy(&place, &value, std::min(place.struct_size, sizeof(T)));
}

// What the driver last said is within reach, so that one call need not ask it again for each message.
struct KnownExtents {
  Extent input;
  Extent output;
};

// Checks that the engine can use all of it.
Memory resolve(const Engine& engine, const pxc_memory& memory, Extent* known = nullptr);
// For memory that has been through that.
Memory memoryOf(const pxc_memory& memory);

struct Transfer {
  Memory input;
  Memory output;
};

// Also checks that the output has room for `outputSize` bytes, and that those do not overlap the input.
Transfer resolveTransfer(const Engine& engine, const pxc_memory& input, const pxc_memory& output,
                         uint64_t outputSize, bool allowInPlace, KnownExtents* known = nullptr);

[[noreturn]] void failAuthentication();
[[noreturn]] void failPadding();

}  // namespace pxc::api

struct pxc_engine {
  pxc::api::EnginePtr engine;
};

struct pxc_buffer : pxc::api::OnEngine<pxc::Buffer> {
  using OnEngine::OnEngine;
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
