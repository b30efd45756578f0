// The caller's own CUDA memory and stream.
#include "api/handles.h"
#include "cuda/backend.h"
#include "cuda/runtime.h"
#include "tests/support/vector.h"

#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace pxc::test {

TEST_SUITE_BEGIN("cuda/caller");

TEST_CASE("work is queued behind the caller's own, on the caller's memory") {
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

TEST_CASE("a call that uses threads follows the work on the calling thread's own stream") {
  const pxc_call_options options{sizeof options, cudaStreamPerThread};
  for (const char* cipher : {"aes-128-gcm", "aes-128-ctr"}) {
    const Vector vector = Vector::make(cipherNamed(cipher), 50 * kMiB, 5);
    const size_t size = vector.plaintext.size();
    const KeyHandle key = vector.key();
    const cuda::DeviceBuffer source(size);
    const cuda::DeviceBuffer target(size);
    void* text = target.memory().pointer();
    cuda::check(cudaMemcpy(source.memory().pointer(), vector.plaintext.data(), size, cudaMemcpyDefault),
                "copy");
    Bytes found(size);
    Bytes tag(vector.tag.size());
    pxc_message message = vector.message(key, pxc_cuda_memory(text, size), hostMemory(found), tag);
    // A first call's allocations wait for the whole device.
    REQUIRE(pxc_encrypt(engine(), &message, 1, &options) == PXC_OK);
    cuda::check(cudaMemset(text, 0, size), "clear");
    cuda::check(cudaLaunchHostFunc(
                    cudaStreamPerThread, [](void* /*nothing*/) { usleep(200000); }, nullptr),
                "queue a delay");
    cuda::check(
        cudaMemcpyAsync(text, source.memory().pointer(), size, cudaMemcpyDefault, cudaStreamPerThread),
        "copy");
    REQUIRE(pxc_encrypt(engine(), &message, 1, &options) == PXC_OK);
    CHECK(found == vector.ciphertext);
  }
}

TEST_CASE("GCM has a kernel for GPUs with 64 KiB of shared memory") {
  engine();
  const auto small = api::testedEngineOn(cuda::findDevicesAsIf(64 * kKiB).at(0).variants.at(0).open());
  for (const char* cipher : {"aes-128-gcm", "aes-192-gcm", "aes-256-gcm"}) {
    const Vector vector = Vector::make(cipherNamed(cipher), 3 * kMiB + 5, 6);
    const KeyHandle key = importKey(small.get(), cipher, vector.secret);
    Bytes text = vector.plaintext;
    Bytes tag(vector.tag.size());
    pxc_message message = vector.message(key, hostMemory(text), hostMemory(text), tag);
    REQUIRE(pxc_encrypt(small.get(), &message, 1, nullptr) == PXC_OK);
    CHECK((text == vector.ciphertext && tag == vector.tag));
  }
}

TEST_CASE("host memory that is pinned is used where it lies, but not if it has a gap") {
  const Vector vector = Vector::make(cipherNamed("aes-128-gcm"), 9 * kMiB + 5, 2);
  const size_t size = vector.plaintext.size();
  const KeyHandle key = vector.key();
  const auto check = [&](uint8_t* text, bool inPlace) {
    CHECK((engine()->engine->backend->inPlace(Memory::host(text), size).kind == MemoryKind::Cuda) == inPlace);
    std::ranges::copy(vector.plaintext, text);
    Bytes tag(16);
    pxc_message message = vector.message(key, pxc_host_memory(text, size), pxc_host_memory(text, size), tag);
    REQUIRE(pxc_encrypt(engine(), &message, 1, nullptr) == PXC_OK);
    CHECK(Bytes(text, text + size) == vector.ciphertext);
    CHECK(tag == vector.tag);
    tag[0] ^= 1;
    CHECK(pxc_decrypt(engine(), &message, 1, nullptr) == PXC_ERROR_AUTHENTICATION);
    CHECK(Bytes(text, text + size) == Bytes(size));
  };
  check(cuda::PinnedBuffer(size + 3).staging().host.data() + 3, true);

  const Owned<void, free> pages(aligned_alloc(4096, 10 * kMiB));
  auto* text = static_cast<uint8_t*>(pages.get());
  const auto pin = [](uint8_t* start, size_t bytes) {
    cuda::check(cudaHostRegister(start, bytes, cudaHostRegisterMapped), "pin");
    return Owned<void, cudaHostUnregister>(start);
  };
  {
    const auto all = pin(text, 10 * kMiB);
    check(text, true);
  }
  const auto front = pin(text, kMiB);
  const auto back = pin(text + 8 * kMiB, 2 * kMiB);
  check(text, false);
}

TEST_CASE("each message of a batch must be CUDA memory, and managed memory is") {
  const Vector vector = Vector::make(cipherNamed("aes-128-ctr"), 100, 3);
  const KeyHandle key = vector.key();
  void* managed = nullptr;
  cuda::check(cudaMallocManaged(&managed, 200), "allocate");
  const Owned<void, cudaFree> owner(managed);
  auto* text = static_cast<uint8_t*>(managed);
  std::ranges::copy(vector.plaintext, text);
  Bytes ordinary(100);
  Bytes noTag;
  std::array messages = {
      vector.message(key, pxc_cuda_memory(text, 100), pxc_cuda_memory(text + 100, 100), noTag),
      vector.message(key, pxc_cuda_memory(text, 100), pxc_cuda_memory(ordinary.data(), 100), noTag)};
  CHECK(pxc_encrypt(engine(), messages.data(), 2, nullptr) == PXC_ERROR_ARGUMENT);
  CHECK(std::string_view(pxc_error_message()).starts_with("message 1: the range is not CUDA memory"));
  REQUIRE(pxc_encrypt(engine(), messages.data(), 1, nullptr) == PXC_OK);
  CHECK(Bytes(text + 100, text + 200) == vector.ciphertext);
}

TEST_CASE("an engine's threads work in the context that it was made in") {
  engine();
  closeEngine();
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto make =
      reinterpret_cast<CUresult (*)(CUcontext*, unsigned, CUdevice)>(dlsym(driver, "cuCtxCreate_v2"));
  const auto destroy = reinterpret_cast<CUresult (*)(CUcontext)>(dlsym(driver, "cuCtxDestroy_v2"));
  CUcontext context = nullptr;
  REQUIRE(make(&context, 0, 0) == CUDA_SUCCESS);
  for (const char* cipher : {"aes-128-ctr", "aes-128-gcm"})
    checkOnHost(Vector::make(cipherNamed(cipher), 20 * kMiB, 4));
  closeEngine();
  CHECK(destroy(context) == CUDA_SUCCESS);
}

TEST_CASE("a thread that destroys an engine is left with no context") {
  engine();
  const auto current =
      reinterpret_cast<CUresult (*)(CUcontext*)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"));
  EngineHandle other = createEngine("cuda");
  BufferHandle buffer = createBuffer(other.get(), 100);
  std::jthread([&] {
    buffer.reset();
    other.reset();
    CUcontext context = nullptr;
    CHECK(current(&context) == CUDA_SUCCESS);
    CHECK(context == nullptr);
  }).join();
}

TEST_CASE("an earlier error of the caller's is not taken for the engine's") {
  engine();
  void* pointer = nullptr;
  REQUIRE(cudaMalloc(&pointer, size_t{1} << 50) == cudaErrorMemoryAllocation);
  checkOnHost(Vector::make(cipherNamed("aes-128-gcm"), 100, 7));
  cudaGetLastError();  // clears the error, so that no later case sees it
}

TEST_SUITE_END();

}  // namespace pxc::test
