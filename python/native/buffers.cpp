// Memory that is handed out through DLPack, for callers who have no framework's allocator.
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>

#include "api/handles.h"
#include "python/native/calls.h"

namespace pxc::python {
namespace {

// This is not a pxc_buffer, which would be wiped while a consumer's stream might still be reading it. Freeing
// CUDA memory waits for every stream.
using Allocation = api::OnEngine<Buffer>;
using AllocationHandle = Handle<Allocation, std::default_delete<Allocation>{}>;

nb::tuple allocateBytes(const Engine& engine, std::optional<int> gpu, size_t size) {
  auto handle = std::make_unique<AllocationHandle>([&, owner = engine.get()->engine](Allocation** made) {
    return api::creating(made, [&] {
      const api::Lock lock(owner->mutex);
      return std::make_unique<Allocation>(owner, owner->backend->allocate(std::max<size_t>(size, 1)));
    });
  });
  uint8_t* data = handle->get()->object->memory().pointer();
  const nb::capsule owner(handle.release(),
                          [](void* held) noexcept { delete static_cast<AllocationHandle*>(held); });
  const nb::ndarray<nb::array_api, uint8_t> array(data, {size}, owner, {}, nb::dtype<uint8_t>(),
                                                  gpu ? nb::device::cuda::value : nb::device::cpu::value,
                                                  gpu.value_or(0));
  return nb::make_tuple(array, reinterpret_cast<uintptr_t>(data));
}

}  // namespace

void defineBuffers(nb::module_& module) {
  module.def("allocate", allocateBytes, nb::arg("engine"), nb::arg("gpu").none(), nb::arg("size"));
}

}  // namespace pxc::python
