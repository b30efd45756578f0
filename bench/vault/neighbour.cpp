#include "bench/vault/neighbour.h"

#include <algorithm>
#include <future>
#include <thread>

#include "bench/cuda/matrix_product.h"
#include "bench/vault/workloads.h"

namespace pxc::bench {
namespace {

using namespace std::chrono_literals;

// The GPU's power limit takes a moment to slow a product down.
constexpr double kSettlingSeconds = 1;
constexpr int kPacedSignatures = 300;
constexpr auto kSignatureInterval = 10ms;
constexpr double kNeighbourSeconds =
    std::chrono::duration<double>(kPacedSignatures * kSignatureInterval).count();

std::vector<double> millisecondsOfPacedSignatures(VaultWorkload& work) {
  std::vector<double> times;
  for (auto next = std::chrono::steady_clock::now(); times.size() < kPacedSignatures;
       next += kSignatureInterval) {
    std::this_thread::sleep_until(next);
    times.push_back(1000 * secondsOf([&] { work.runInVault(1); }));
    work.check(1);
  }
  return times;
}

}  // namespace

void measureNeighbour(Run& run) {
  const std::string idleName = "vault/shared/neighbour-idle";
  const std::string busyName = "vault/shared/neighbour-100";
  if (!run.wants(idleName) && !run.wants(busyName)) return;
  std::function<double(double)> multiply;
  const auto settledRate = [&] {
    multiply(kSettlingSeconds);
    return multiply(kNeighbourSeconds);
  };
  const std::optional<Result> before = run.ifAvailable("vault/shared/neighbour/before", "TFLOP/s", [&] {
    multiply = cuda::matrixMultiplier();
    // A cold GPU is faster, which would count against the vault.
    settledRate();
    return settledRate();
  });
  if (!before) return;

  double idle = 0;
  double busy = 0;
  std::vector<double> times;
  {
    DaemonProcess daemon("cuda", "shared");
    const auto work = signing(daemon, {PXC_VAULT_P256}, 1, Caller::OneBatch);
    idle = settledRate();
    auto signer = std::async(std::launch::async, [&] { return millisecondsOfPacedSignatures(*work); });
    busy = multiply(kNeighbourSeconds);
    times = signer.get();
  }
  const Result after = run.once("vault/shared/neighbour/after", "TFLOP/s", settledRate);
  const double alone = (before->value + after.value) / 2;
  if (run.wants(idleName)) run.report({idleName, 100 * idle / alone, "%"}, {*before, after});
  if (!run.wants(busyName)) return;
  run.report({busyName, 100 * busy / alone, "%"}, {*before, after});
  run.report({busyName + "/median", medianOf(times), "ms"}, {});
  run.report({busyName + "/slowest", std::ranges::max(times), "ms"}, {});
}

}  // namespace pxc::bench
