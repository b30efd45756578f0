// Tests whether the timing of the cuda kernels depends on their secrets, and reproduces the scatter-gather
// paper's tables 2 and 3.
#include <fmt/format.h>

#include <algorithm>

#include "bench/leakage_trials.h"
#include "bench/leakage_verdict.h"
#include "bench/suites.h"

namespace pxc::bench {
namespace {

constexpr const char* kDefault = "lane-tables";
constexpr const char* kBaseline = "unsafe-t-table";

const cuda::AesVariant& variantNamed(const std::string& name) {
  return *std::ranges::find(cuda::allVariants(), name, &cuda::AesVariant::name);
}

class Study {
 public:
  Study(Run& run, std::string variant) : run_(run), variant_(std::move(variant)) {}

  void attack() {
    const Recovery first = attackLastRound(variantNamed(variant_));
    const Recovery second = attackLastRound(variantNamed(variant_));
    findings.bytesInBothRuns = (first.rightBytes & second.rightBytes).count();
    run_.report({nameOf("bytes"), static_cast<double>(findings.bytesInBothRuns), "bytes"},
                {{"first run", static_cast<double>(first.rightBytes.count()), "bytes"},
                 {"second", static_cast<double>(second.rightBytes.count()), "bytes"},
                 {"a lookup", first.cyclesEach, "cycles"}});
  }

  void test(const std::string& name, const std::function<double()>& measure) {
    try {
      run_.report({nameOf(name), findings.ts.emplace_back(measure()), "|t|"}, {});
    } catch (const Error& error) {
      if (error.status() != PXC_ERROR_UNSUPPORTED) throw;
      fmt::print("  {} skipped: {}\n", nameOf(name), error.what());
    }
  }

  void testEncryption(const char* name = "t", bool fourTables = false) {
    test(name, [&] { return encryptionT(variantNamed(variant_), fourTables); });
  }

  void testCalls(pxc_engine* engine, const char* cipher, Direction direction = Direction::Encrypt) {
    test(fmt::format("t-{}{}", cipher, direction == Direction::Decrypt ? "-decrypt" : ""),
         [&] { return callT(engine, cipherNamed(cipher), direction); });
  }

  Findings findings;

 private:
  std::string nameOf(const std::string& result) const {
    return fmt::format("leakage/{}/{}", variant_, result);
  }

  Run& run_;
  std::string variant_;
};

Findings studyDefault(Run& run, pxc_engine* engine) {
  Study study(run, kDefault);
  study.attack();
  study.testEncryption();
  study.testEncryption("t-four-tables", true);
  study.test("t-ghash-lane-tables", [] { return ghashT(cuda::GhashKind::LaneTables); });
  study.test("t-ghash-warp-tables", [] { return ghashT(cuda::GhashKind::WarpTables); });
  study.test("t-ghash-multiply", [] { return ghashT(cuda::GhashKind::Multiply); });
  for (const char* cipher : {"aes-128-ecb", "aes-128-gcm", "aes-128-xts", "chacha20-poly1305"})
    study.testCalls(engine, cipher);
  study.testCalls(engine, "aes-128-cbc", Direction::Decrypt);
  return study.findings;
}

Findings studyBaseline(Run& run) {
  Study study(run, kBaseline);
  study.attack();
  study.testEncryption();
  study.testCalls(createEngine("cuda", kBaseline).get(), "aes-128-ecb");
  return study.findings;
}

// Vulkan has no leaking table to compare with. Its control is a far smaller leak than bank conflicts would
// be.
void studyVulkan(Run& run, Findings& safe, Findings& baseline) {
  const EngineHandle engine = run.openIfPresent("leakage/vk", "vk", kDefault);
  if (!engine) return;
  const auto test = [&](const char* variant, uint64_t zerosShorterBy, Findings& findings) {
    findings.ts.push_back(longHashT(engine.get(), zerosShorterBy));
    run.report({fmt::format("leakage/{}/t-vk-aes-128-gcm", variant), findings.ts.back(), "|t|"}, {});
  };
  test(kDefault, 0, safe);
  test("shorter-zeros", 4 * kMiB, baseline);
}

}  // namespace

void measureLeakage(Run& run) {
  if (!run.names("leakage")) return;
  const EngineHandle engine = run.open("leakage", "cuda");
  Findings safe = studyDefault(run, engine.get());
  Findings baseline = studyBaseline(run);
  studyVulkan(run, safe, baseline);
  // The attack covers only the last round, and the t-test covers all rounds.
  for (const char* variant : {"sg-8-t-all", "sg-4-t-all", "sg-2-t-all", "sg-1-t-all", "sg-4-s-all",
                              "sg-hybrid", "unsafe-t-table-global", "sg-8-t-all-global", "sg-4-t-all-global",
                              "sg-2-t-all-global", "sg-1-t-all-global"}) {
    if (!run.wants(fmt::format("leakage/{}", variant))) continue;
    Study study(run, variant);
    study.attack();
    study.testEncryption();
  }
  judge(safe, baseline);
  fmt::print("{} leaks, and {} does not\n", kBaseline, kDefault);
}

}  // namespace pxc::bench
