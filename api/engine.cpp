#include <pixelcrypt/vulkan.h>

#include "api/choice.h"
#include "api/memory.h"
#include "engine/runner.h"
#include "engine/self_test.h"
#include "gl/backend.h"
#include "vk/backend.h"

using namespace pxc;
using namespace pxc::api;

namespace {

std::unique_ptr<pxc_engine> engineOn(std::unique_ptr<Backend> backend) {
  return std::make_unique<pxc_engine>(pxc_engine{std::make_shared<Engine>(std::move(backend))});
}

std::unique_ptr<pxc_engine> borrowingEngineOn(std::unique_ptr<Backend> backend, uint64_t flags) {
  const std::string refusal = refusalOf(backend->device(), true);
  if (!refusal.empty() && !allowsUnprotected(flags)) refuseUnprotected(refusal);
  return testedEngineOn(std::move(backend));
}

}  // namespace

std::unique_ptr<pxc_engine> api::testedEngineOn(std::unique_ptr<Backend> backend) {
  selfTest(*backend);
  return engineOn(std::move(backend));
}

Engine::Engine(std::unique_ptr<Backend> opened)
    : backend(std::move(opened)), warning(warningFor(backend->device())) {}

pxc_status pxc_engine_create(const pxc_engine_options* options, pxc_engine** engine) {
  return creating(engine, [&] {
    const pxc_engine_options given = readOptions(options);
    checkFlags(given.flags, PXC_DECRYPT_ONLY | PXC_ALLOW_UNPROTECTED);
    DeviceQuery query{.device = given.device,
                      .decryptOnly = hasFlag(given.flags, PXC_DECRYPT_ONLY),
                      .allowUnprotected = allowsUnprotected(given.flags)};
    if (given.backend != nullptr) query.backend = given.backend;
    if (given.variant != nullptr) query.variant = given.variant;
    if (given.cipher != nullptr) query.cipher = &cipherNamed(given.cipher);
    Choice choice = chooseBackend(query);
    std::unique_ptr<pxc_engine> made = engineOn(std::move(choice.backend));
    made->engine->passedOver = std::move(choice.passedOver);
    if (query.cipher != nullptr) made->engine->tested.insert(query.cipher);  // chooseBackend tested it
    return made;
  });
}

pxc_status pxc_engine_create_vulkan(const pxc_vulkan_device* device, pxc_engine** engine) {
  return creating(engine, [&] {
    const pxc_vulkan_device given = readOptions(device);
    if (given.instance == nullptr || given.physical_device == nullptr || given.device == nullptr ||
        given.queue == nullptr) {
      fail(PXC_ERROR_ARGUMENT, "the instance, the physical device, the device and the queue are all needed");
    }
    checkFlags(given.flags, PXC_VULKAN_TIMELINE_SEMAPHORES | PXC_VULKAN_DECODE_H264 | PXC_VULKAN_DECODE_H265 |
                                PXC_ALLOW_UNPROTECTED);
    return borrowingEngineOn(vk::createBackend(given), given.flags);
  });
}

pxc_status pxc_engine_create_gl(pxc_engine** engine) { return pxc_engine_create_gl_with_flags(0, engine); }

pxc_status pxc_engine_create_gl_with_flags(uint64_t flags, pxc_engine** engine) {
  return creating(engine, [&] {
    checkFlags(flags, PXC_ALLOW_UNPROTECTED);
    return borrowingEngineOn(gl::createBackendOnCurrentContext(), flags);
  });
}

void pxc_engine_destroy(pxc_engine* engine) { delete engine; }

pxc_status pxc_engine_get_info(const pxc_engine* engine, pxc_engine_info* info) {
  return guarded([&] {
    const Engine& state = *required(engine, "the engine").engine;
    const DeviceInfo& device = state.backend->device();
    const auto unlessEmpty = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
    writeResult(resultStruct(info), {0, device.backend.c_str(), device.variant.c_str(), device.name.c_str(),
                                     unlessEmpty(state.warning), device.kind == DeviceKind::Discrete ? 1 : 0,
                                     unlessEmpty(state.passedOver)});
  });
}

pxc_status pxc_engine_get_vulkan(const pxc_engine* engine, pxc_vulkan_device* device) {
  return guarded([&] {
    writeResult(resultStruct(device), vk::handlesOf(*required(engine, "the engine").engine->backend));
  });
}

pxc_status pxc_buffer_create(pxc_engine* engine, uint64_t size, pxc_buffer** buffer) {
  return creating(buffer, [&] {
    const EnginePtr& owner = required(engine, "the engine").engine;
    if (size == 0 || size > INT64_MAX) fail(PXC_ERROR_ARGUMENT, "a buffer cannot have {} bytes", size);
    const Lock lock(owner->mutex);
    auto made = std::make_unique<pxc_buffer>(owner, owner->backend->allocate(size));
    made->size = size;
    owner->backend->zero(made->memory, size);
    return made;
  });
}

void pxc_buffer_destroy(pxc_buffer* buffer) {
  if (buffer == nullptr) return;
  bestEffort([&] {
    const Lock lock(buffer->engine->mutex);
    buffer->engine->backend->zero(buffer->object->memory(), buffer->size);
  });
  delete buffer;
}

pxc_status pxc_copy(pxc_engine* engine, pxc_memory to, pxc_memory from) {
  return guarded([&] {
    Engine& state = *required(engine, "the engine").engine;
    const Lock lock(state.mutex);
    const Transfer transfer = resolveTransfer(state, from, to, from.size, false);
    copyMemory(*state.backend, transfer.output, transfer.input, from.size);
  });
}
