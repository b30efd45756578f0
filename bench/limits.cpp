#include "bench/limits.h"

#include <atomic>
#include <chrono>
#include <thread>

#include "api/choice.h"
#include "base/parallel.h"
#include "bench/cuda/bare_transfer.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

// Each core has a transform of its own.
template <typename MakeTransform>
double rateOnEveryCore(MakeTransform makeTransform) {
  constexpr uint64_t kSize = 16 * kKiB;
  constexpr int kTransformsPerCall = 16;
  const double calls = callsPerSecondOnEveryCore([&] {
    return [transform = std::make_shared<decltype(makeTransform())>(makeTransform()),
            text = reference::randomBytes(kSize, 1)]() mutable {
      for (int i = 0; i < kTransformsPerCall; ++i) (*transform)(text);
    };
  });
  return calls * gigabytesPerSecond(kTransformsPerCall * kSize, 1);
}

auto encrypting(const char* cipher) {
  return [encryptor = reference::Encryptor(cipher, reference::randomBytes(kMaxKeySize, 2), Bytes(16))](
             MutableBytes text) mutable { encryptor.update(text); };
}

auto decryptingCbc(const char* cipher) {
  return [chain = reference::CbcChain(cipher, reference::randomBytes(kMaxKeySize, 2), false)](
             MutableBytes text) mutable { chain.update(text, text); };
}

}  // namespace

double callsPerSecondOnEveryCore(const std::function<std::function<void()>()>& makeAction) {
  constexpr std::chrono::duration<double> kSpan{0.5};
  const auto end = std::chrono::steady_clock::now() + kSpan;
  std::atomic<uint64_t> total = 0;
  std::vector<std::jthread> workers(usableCores());
  for (std::jthread& worker : workers) {
    worker = std::jthread([&] {
      const std::function<void()> action = makeAction();
      uint64_t done = 0;
      for (; std::chrono::steady_clock::now() < end; ++done) action();
      total += done;
    });
  }
  workers.clear();
  return static_cast<double>(total) / kSpan.count();
}

Result openSslRate(Run& run, const char* cipher) {
  return run.once(fmt::format("openssl/{}", cipher), "GB/s",
                  [cipher] { return rateOnEveryCore([cipher] { return encrypting(cipher); }); });
}

Result openSslCbcDecryptionRate(Run& run, const char* cipher) {
  return run.once(fmt::format("openssl/{}/decrypt", cipher), "GB/s",
                  [cipher] { return rateOnEveryCore([cipher] { return decryptingCbc(cipher); }); });
}

Result busRate(Run& run, const char* backend, bool up) {
  return run.once(fmt::format("{}/pcie-{}", backend, up ? "up" : "down"), "GB/s", [&] {
    const auto device = api::chooseBackend({.backend = backend, .allowUnprotected = true}).backend;
    const auto buffer = device->allocate(Staging::kSize);
    const Memory pinned = device->staging().device;
    return gigabytesPerSecond(Staging::kSize, run.medianSeconds(21, [&] {
      device->copy(up ? buffer->memory() : pinned, up ? pinned : buffer->memory(), Staging::kSize);
    }));
  });
}

Result cudaTwoWayRate(Run& run) {
  return run.once("cuda/pcie-both", "GB/s", [&] {
    constexpr uint64_t kSize = 256 * kMiB;
    return gigabytesPerSecond(kSize, run.medianSeconds(15, cuda::copierBothWays(kSize)));
  });
}

}  // namespace pxc::bench
