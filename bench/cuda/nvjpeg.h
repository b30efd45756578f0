// NVIDIA's nvJPEG, from clear JPEG files in host memory to RGB in device memory.
#pragma once

#include <functional>

#include "base/bytes.h"
#include "base/size.h"

namespace pxc::cuda {

// The values are nvjpegBackend_t's.
enum class NvjpegBackend { GpuHybrid = 2, Hardware = 3 };

struct NvjpegBatch {
  std::function<void()> decode;
  std::function<Bytes()> readLast;
};

// Divides the files among batches that threads may decode at once. They must outlive the result. Throws
// PXC_ERROR_UNAVAILABLE without the library or a device, and PXC_ERROR_UNSUPPORTED if the GPU lacks that
// backend.
std::vector<NvjpegBatch> prepareNvjpeg(NvjpegBackend backend, std::span<const ByteView> files, Size size,
                                       size_t batchCount);

}  // namespace pxc::cuda
