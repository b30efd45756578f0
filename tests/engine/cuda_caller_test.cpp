// The caller's own CUDA memory and stream.
#include "cuda/runtime.h"
#include "tests/engine/vector.h"

#include <unistd.h>

#include <atomic>

namespace pxc::test {

TEST_CASE("work is queued behind the caller's own, on the caller's memory" *
          doctest::test_suite("cuda-caller")) {
  engine();
  cudaStream_t made = nullptr;
  cuda::check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "make a stream");
  const cuda::Stream stream(made);
  const pxc_call_options options{sizeof options, made, PXC_NO_PADDING};

  for (const char* cipher :
       {"aes-128-ctr", "aes-256-gcm", "aes-192-ecb", "aes-128-xts", "chacha20", "chacha20-poly1305"}) {
    const Vector vector = Vector::make(cipherNamed(cipher), 3 * kMiB + 5, 1);
    const size_t size = vector.plaintext.size();
    const cuda::DeviceBuffer source(size);
    const cuda::DeviceBuffer target(size);
    void* text = target.memory().pointer();
    cuda::check(cudaMemcpy(source.memory().pointer(), vector.plaintext.data(), size, cudaMemcpyHostToDevice),
                "copy");
    const KeyHandle key = vector.key();
    Bytes tag(vector.tag.size());
    pxc_message message = vector.message(key, pxc_cuda_memory(text, size), pxc_cuda_memory(text, size), tag);
    // Loading a kernel for the first time waits for the device.
    REQUIRE(pxc_encrypt(engine(), &message, 1, &kUnpadded) == PXC_OK);

    // The plaintext arrives only after a delay on the stream.
    std::atomic<bool> delayOver = false;
    const auto delay = [](void* flag) {
      usleep(300000);
      *static_cast<std::atomic<bool>*>(flag) = true;
    };
    cuda::check(cudaLaunchHostFunc(made, delay, &delayOver), "queue a delay");
    cuda::check(cudaMemcpyAsync(text, source.memory().pointer(), size, cudaMemcpyDeviceToDevice, made),
                "copy");
    CHECK(pxc_encrypt(engine(), &message, 1, &options) == PXC_OK);
    CHECK(delayOver == !tag.empty());

    // The engine's own stream follows work that it queued elsewhere.
    Bytes found(size);
    checkStatus(pxc_copy(engine(), hostMemory(found), message.output));
    CHECK(found == vector.ciphertext);
    CHECK(tag == vector.tag);
    cuda::check(cudaStreamSynchronize(made), "finish");
  }
}

}  // namespace pxc::test
