// Reads of age files that stay queued on the caller's stream.
#include "cuda/runtime.h"
#include "tests/age/on_engine.h"

#include <unistd.h>

namespace pxc::test {

TEST_CASE("a read with a verdict returns while its stream is busy, and leaves the verdict on the device" *
          doctest::test_suite("cuda/age")) {
  engine();
  const cuda::Stream stream = cuda::makeStream(cudaStreamNonBlocking);
  Bytes plaintext = randomBytes(3 * age::kChunkSize, 1);
  HeldAgeFile held(encryptedOnHost(plaintext));
  const AgeFileHandle file = held.open();
  const cuda::DeviceBuffer buffer(plaintext.size() + 4);
  uint8_t* text = buffer.memory().pointer();
  const pxc_age_options options{sizeof options, stream.get(), pxc_cuda_memory(text + plaintext.size(), 4)};

  // The kernel does not take so many ranges, so that read waits.
  for (const auto& [isDamaged, count] : {std::pair(false, 1U), {true, 1U}, {true, 96U}}) {
    INFO(isDamaged, " ", count);
    if (isDamaged) {
      held.bytes.at(held.bytes.size() - age::kSealedChunkSize - count) ^= 1;
      std::fill_n(plaintext.begin() + age::kChunkSize, age::kChunkSize, 0);
    }
    std::vector<pxc_age_range> ranges;
    for (size_t at = 0; at < plaintext.size(); at += plaintext.size() / count)
      ranges.push_back({at, pxc_cuda_memory(text + at, plaintext.size() / count)});
    std::atomic<bool> isDelayOver = false;
    const auto delay = [](void* flag) {
      usleep(300000);
      *static_cast<std::atomic<bool>*>(flag) = true;
    };
    // A read that did not follow the stream would be overwritten.
    cuda::check(cudaLaunchHostFunc(stream.get(), delay, &isDelayOver), "queue a delay");
    cuda::check(cudaMemsetAsync(text, 0, buffer.size(), stream.get()), "clear");
    CHECK(pxc_age_read(file.get(), ranges.data(), ranges.size(), &options) == PXC_OK);
    CHECK(isDelayOver == (count > 1));

    Bytes found(buffer.size());
    cuda::check(cudaMemcpyAsync(found.data(), text, found.size(), cudaMemcpyDeviceToHost, stream.get()),
                "copy");
    cuda::check(cudaStreamSynchronize(stream.get()), "wait");
    CHECK(std::ranges::equal(ByteView(found).first(plaintext.size()), plaintext));
    CHECK((readBigEndian(ByteView(found).last(4)) != 0) == isDamaged);
    // The failure that was left in the slot is not the next call's.
    const pxc_age_range first{0, pxc_cuda_memory(text, 10)};
    CHECK(pxc_age_read(file.get(), &first, 1, nullptr) == PXC_OK);
  }
}

}  // namespace pxc::test
