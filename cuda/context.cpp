#include "cuda/context.h"

#include <dlfcn.h>

#include <algorithm>

#include "cuda/runtime.h"

namespace pxc::cuda {
namespace {

// The runtime has already loaded the driver. Linking to it would stop this library loading where there is
// none.
template <typename Function>
Function* driverFunction(const char* name) {
  static void* const kDriver = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = kDriver != nullptr ? dlsym(kDriver, name) : nullptr;
  if (function == nullptr) fail(PXC_ERROR_UNAVAILABLE, "the NVIDIA driver lacks {}", name);
  return reinterpret_cast<Function*>(function);
}

struct Driver {
  decltype(&cuCtxGetCurrent) getCurrent = driverFunction<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(&cuCtxSetCurrent) setCurrent = driverFunction<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  decltype(&cuCtxPushCurrent) push = driverFunction<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  decltype(&cuCtxPopCurrent) pop = driverFunction<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
  decltype(&cuPointerGetAttributes) describe =
      driverFunction<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
};

const Driver& driver() {
  static const Driver kDriver;
  return kDriver;
}

void checkDriver(CUresult result, const char* action) {
  if (result != CUDA_SUCCESS)
    fail(PXC_ERROR_DEVICE, "CUDA could not {}: error {}", action, static_cast<int>(result));
}

}  // namespace

CUcontext contextOn(int device) {
  int previous = 0;
  check(cudaGetDevice(&previous), "find the current device");
  CUcontext callers = nullptr;
  checkDriver(driver().getCurrent(&callers), "find the current context");
  if (previous != device) check(cudaSetDevice(device), "choose the device");
  const cudaError_t started = cudaFree(nullptr);
  CUcontext context = nullptr;
  const CUresult found = driver().getCurrent(&context);
  // cudaSetDevice would start the other device's primary context, and put it in place of the caller's own.
  if (previous != device) driver().setCurrent(callers);
  check(started, "start on the device");
  checkDriver(found, "find the device's context");
  return context;
}

ContextScope::ContextScope(CUcontext context) {
  checkDriver(driver().push(context), "make the engine's context current");
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the driver
ContextScope::~ContextScope() {
  CUcontext left = nullptr;
  driver().pop(&left);
}

std::optional<Allocation> allocationAt(uint64_t address) {
  // A range is what was reserved, which may be mapped only in part; and a mapping may hold several ranges.
  uint64_t range = 0;
  size_t rangeSize = 0;
  uint64_t mapping = 0;
  size_t mappingSize = 0;
  unsigned type = 0;
  unsigned managed = 0;
  unsigned access = 0;
  Allocation found{};
  std::array names = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,  CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                      CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, CU_POINTER_ATTRIBUTE_MAPPING_SIZE,
                      CU_POINTER_ATTRIBUTE_MEMORY_TYPE,       CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      CU_POINTER_ATTRIBUTE_ACCESS_FLAGS,      CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, names.size()> values = {&range,       &rangeSize, &mapping, &mappingSize,
                                            &type,        &managed,   &access,  &found.deviceAddress,
                                            &found.device};
  checkDriver(driver().describe(names.size(), names.data(), values.data(), address), "examine a pointer");
  if (found.deviceAddress == 0) return std::nullopt;
  found.extent = {range, range + rangeSize};
  if (mappingSize != 0)
    found.extent = {std::max(range, mapping), std::min(range + rangeSize, mapping + mappingSize)};
  found.onHost = managed == 0 && type == CU_MEMORYTYPE_HOST;
  found.onDevice = managed == 0 && type == CU_MEMORYTYPE_DEVICE;
  found.writable = access == CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
  return found;
}

}  // namespace pxc::cuda
