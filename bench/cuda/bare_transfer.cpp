#include "bench/cuda/bare_transfer.h"

#include "cuda/runtime.h"

namespace pxc::cuda {

std::shared_ptr<uint8_t> pinnedMemory(uint64_t size) {
  const auto buffer = std::make_shared<PinnedBuffer>(size);
  return {buffer, buffer->staging().host.data()};
}

std::function<void()> copierBothWays(uint64_t size) {
  struct Transfer {
    explicit Transfer(uint64_t bytes) : host(bytes), device(bytes) {}
    PinnedBuffer host;
    DeviceBuffer device;
    Stream stream = makeStream();
  };
  return [size, up = std::make_shared<Transfer>(size), down = std::make_shared<Transfer>(size)] {
    check(cudaMemcpyAsync(up->device.memory().pointer(), up->host.staging().host.data(), size,
                          cudaMemcpyDefault, up->stream.get()),
          "copy memory");
    check(cudaMemcpyAsync(down->host.staging().host.data(), down->device.memory().pointer(), size,
                          cudaMemcpyDefault, down->stream.get()),
          "copy memory");
    check(cudaDeviceSynchronize(), "finish its work");
  };
}

}  // namespace pxc::cuda
