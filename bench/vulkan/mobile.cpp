// The study of "GPU Encrypt: AES Encryption on Mobile Devices": its figures 2, 3 and 4, for each of its
// kernels.
#include <algorithm>

#include "bench/vulkan/paper_kernel.h"
#include "bench/vulkan/suites.h"
#include "bench/workload.h"
#include "vk/cipher/tuning.h"

namespace pxc::bench {
namespace {

constexpr uint64_t kMaxPaperText = 128 * kMiB;  // in its sweeps
constexpr int kStudyRepeats = 5;
constexpr uint32_t kMaxStudyGroups = 512;
// This stays within llvmpipe's limit on loop iterations.
constexpr uint32_t kMaxBlocksEach = 2048;

struct Point {
  uint32_t x;
  PaperLaunch launch;
};

struct Sweep {
  const char* name;
  std::vector<Point> points{};
};

std::vector<Sweep> sweepsFor(const vk::PhysicalDevice& device, uint64_t size) {
  const uint32_t largest = vk::maxGroupSize(device);
  const auto blocks = static_cast<uint32_t>(size / kAesBlockSize);
  // The first two sweeps give each invocation the same work, since one invocation would take minutes over it
  // all.
  const uint32_t share = std::max(1U, blocks / kMaxStudyGroups / largest);

  // One group of the largest size fills a compute unit, so the rate falls just past each multiple of the unit
  // count.
  Sweep count{"group-count"};
  for (uint32_t groups = 1; groups <= kMaxStudyGroups; groups += groups < 16 ? 1 : 16)
    count.points.push_back({groups, {.groupSize = largest, .groupCount = groups, .blocksEach = share}});

  Sweep group{"group-size"};
  for (uint32_t invocations = 1; invocations <= largest; invocations *= 2)
    group.points.push_back(
        {invocations, {.groupSize = invocations, .groupCount = 1, .blocksEach = 4 * share}});

  Sweep each{"blocks"};
  const uint32_t usual = std::min(256U, largest);
  for (uint32_t taken = 1; taken <= std::min(kMaxBlocksEach, blocks / usual); taken *= 2) {
    const uint32_t groups =
        std::min(blocks / usual / taken, device.properties.limits.maxComputeWorkGroupCount[0]);
    each.points.push_back({taken, {.groupSize = usual, .groupCount = groups, .blocksEach = taken}});
  }
  return {count, group, each};
}

void measureSweep(Run& run, Testbed& testbed, PaperKernel& kernel, ByteView expected, const Sweep& sweep) {
  std::vector<std::pair<std::string, uint64_t>> namesAndBytes;
  std::vector<std::function<void()>> candidates;
  for (const std::string_view form :
       {"constant-strided", "constant-coalesced", "shared-strided", "shared-coalesced"}) {
    for (const Point& point : sweep.points) {
      const std::string name = fmt::format("mobile/{}/{}/{}", sweep.name, form, point.x);
      if (!run.wantsUnder(name)) continue;
      PaperLaunch launch = point.launch;
      launch.sharedTables = form.starts_with("shared");
      launch.coalesced = form.ends_with("coalesced");
      namesAndBytes.emplace_back(name, kernel.bytesFor(launch));
      candidates.emplace_back([&kernel, launch] { kernel.run(launch); });
      testbed.check(candidates.back(), expected.first(kernel.bytesFor(launch)), name);
    }
  }
  if (candidates.empty()) return;
  const std::vector<double> seconds = testbed.secondsOfEach(candidates, kStudyRepeats);
  for (size_t i = 0; i < candidates.size(); ++i)
    run.report({namesAndBytes[i].first, gigabytesPerSecond(namesAndBytes[i].second, seconds[i]), "GB/s"}, {});
}

void measureSweeps(Run& run, const pxc_engine* engine) {
  Testbed testbed(run, engine, kMaxPaperText);
  const Expected expected = testbed.expect("aes-128-ecb");
  PaperKernel kernel(testbed, expected.secret);
  for (const Sweep& sweep : sweepsFor(testbed.device().physical(), testbed.size()))
    measureSweep(run, testbed, kernel, expected.ciphertext, sweep);
}

void measureVariant(Run& run, const char* variant) {
  EngineHandle engine;
  std::optional<Workload> workload;
  for (const std::string_view work :
       {"aes-128-ecb", "aes-128-ctr", "aes-256-ctr", "aes-128-gcm", "aes-128-xts", "aes-128-cbc/decrypt"}) {
    const std::string name = fmt::format("mobile/variant/{}/{}", variant, work);
    if (!run.wantsUnder(name)) continue;
    if (!engine) {
      engine = createEngine("vk", variant, nullptr, PXC_ALLOW_UNPROTECTED);
      workload.emplace(run, engine.get(), run.sizeFor(engine.get()));
    }
    const Cipher& cipher = cipherNamed(work.substr(0, work.find('/')));
    const bool decrypting = work.ends_with("decrypt");
    run.report(
        {name, decrypting ? workload->blockDecryptRate(cipher) : workload->encryptRate(cipher), "GB/s"}, {});
  }
}

}  // namespace

void measureMobile(Run& run) {
  const EngineHandle engine = run.open("mobile", "vk");
  if (run.wants("mobile") || run.wantsAnyOf("mobile/group-") || run.wantsAnyOf("mobile/blocks"))
    measureSweeps(run, engine.get());
  for (const vk::AesCore core : vk::kAesCores) measureVariant(run, vk::nameOf(core));
}

}  // namespace pxc::bench
