// Measures throughput against message size, which shows where the CPU wins.
#include <barrier>
#include <chrono>
#include <numeric>
#include <thread>

#include "base/parallel.h"
#include "bench/suites.h"
#include "bench/workload.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

// Each thread seals a message of its own again and again, setting its IV each time. Together they hold no
// more than the largest message.
double openSslRateAt(const Cipher& cipher, uint64_t size, size_t threads, uint64_t largest) {
  constexpr std::chrono::duration<double> kSpan{0.1};
  std::vector<double> rates(threads);
  std::barrier ready(std::ssize(rates));
  std::vector<std::jthread> workers;
  workers.reserve(threads);
  for (double& rate : rates) {
    workers.emplace_back([&] {
      Bytes text = reference::randomBytes(std::min(size, divideUp(largest, threads)), 1);
      const Bytes iv(cipher.defaultIvSize());
      reference::Encryptor encryptor(cipher.name, reference::randomBytes(cipher.keySize, 2), iv);
      ready.arrive_and_wait();
      const auto start = std::chrono::steady_clock::now();
      std::chrono::duration<double> taken{};
      uint64_t done = 0;
      for (; taken < kSpan; taken = std::chrono::steady_clock::now() - start, done += text.size()) {
        encryptor.restart(iv);
        encryptor.update(text);
        encryptor.finish();
      }
      rate = gigabytesPerSecond(done, taken.count());
    });
  }
  workers.clear();
  return std::accumulate(rates.begin(), rates.end(), 0.0);
}

using Measure = std::function<double(const Cipher&, uint64_t)>;

void measureSeries(Run& run, const char* series, uint64_t largest, const Measure& measure) {
  for (const char* cipher : {"aes-128-gcm", "chacha20-poly1305"}) {
    for (uint64_t size = 64; size <= largest; size *= 4) {
      const std::string name = fmt::format("sizes/{}/{}/{}", cipher, series, size);
      if (run.wantsUnder(name)) run.report({name, measure(cipherNamed(cipher), size), "GB/s"}, {});
    }
  }
}

}  // namespace

void measureSizes(Run& run) {
  if (!run.names("sizes")) return;
  uint64_t largest = 0;
  for (const char* backend : {"cuda", "vk"}) {
    const EngineHandle engine = run.openIfPresent("sizes", backend);
    if (!engine) continue;
    const uint64_t size = std::min(run.sizeFor(engine.get()), kGiB);
    largest = std::max(largest, size);
    measureSeries(run, backend, size, [&](const Cipher& cipher, uint64_t bytes) {
      return Workload(run, engine.get(), bytes).encryptRate(cipher);
    });
    if (std::string_view(backend) != "cuda") continue;
    measureSeries(run, "cuda-host", size, [&](const Cipher& cipher, uint64_t bytes) {
      return hostRate(run, engine.get(), cipher, bytes);
    });
  }
  for (const auto& [series, threads] :
       {std::pair{"openssl-1-core", size_t{1}}, {"openssl-all-cores", usableCores()}}) {
    measureSeries(run, series, largest, [&, count = threads](const Cipher& cipher, uint64_t bytes) {
      return openSslRateAt(cipher, bytes, count, largest);
    });
  }
}

}  // namespace pxc::bench
