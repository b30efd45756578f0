#include "bench/vault/suite.h"

#include "bench/vault/multi_buffer.h"
#include "bench/vault/neighbour.h"
#include "bench/vault/workloads.h"

namespace pxc::bench {
namespace {

class VaultSuite {
 public:
  VaultSuite(Run& run, std::string name, std::string engine, std::string gpu, size_t shrinkage)
      : run_(run),
        suite_(std::move(name)),
        engine_(std::move(engine)),
        gpu_(std::move(gpu)),
        shrinkage_(shrinkage) {}

  void measure() {
    measureSigning("rsa-1024", {PXC_VAULT_RSA, 1024}, 1 << 19);
    measureSigning("rsa-2048", {PXC_VAULT_RSA, 2048}, 1 << 19);
    measureAsyncSigning();
    measureSigning("rsa-3072", {PXC_VAULT_RSA, 3072}, 1 << 16);
    measureSigning("rsa-4096", {PXC_VAULT_RSA, 4096}, 1 << 15);
    measureSigning("ecdsa-p256", {PXC_VAULT_P256}, 1 << 20);
    measureSigning("ecdsa-p384", {PXC_VAULT_P384}, 1 << 19);
    measureSigning("ed25519", {PXC_VAULT_ED25519}, 1 << 20);
    measureCbc("aes-128-cbc", "encrypt", true);
    measureCbc("aes-128-cbc/decrypt", "decrypt", false);
    measureTable3();
  }

  void measureHeadlines() {
    measureSigning("rsa-2048", {PXC_VAULT_RSA, 2048}, 1 << 19);
    measureSigning("ecdsa-p256", {PXC_VAULT_P256}, 1 << 20);
  }

 private:
  DaemonProcess& daemon() { return daemon_ ? *daemon_ : daemon_.emplace(engine_, gpu_); }
  size_t shrunk(size_t count) const { return std::max<size_t>(count / shrinkage_, 1); }
  std::string named(const std::string& result) const { return suite_ + "/" + result; }

  double secondsFor(VaultWorkload& work, size_t count, int calls) const {
    const double seconds = run_.medianSeconds(calls, [&] { work.runInVault(count); });
    work.check(count);
    return seconds;
  }

  double secondsOnHost(VaultWorkload& work) const {
    return run_.medianSeconds(21, [&] { work.runOnHost(); });
  }

  // Each message counts for `weight` of the unit.
  Result oneCore(VaultWorkload& work, const std::string& name, double weight, const char* unit) {
    return run_.once(name + "/one-core", unit, [&] { return weight / secondsOnHost(work); });
  }

  void reportRate(VaultWorkload& work, const std::string& name, size_t count, double weight,
                  const std::vector<Result>& baselines) {
    const double seconds = secondsFor(work, count, count > 8192 ? 5 : 21);
    run_.report({name, static_cast<double>(count) * weight / seconds, baselines.front().unit}, baselines);
  }

  void measureSigning(const std::string& result, SigningKey key, size_t count) {
    const std::string name = named(result);
    if (!run_.wantsAnyOf(name)) return;
    const auto work = signing(daemon(), key, shrunk(count), Caller::OneBatch);
    if (run_.wants(name)) {
      std::vector baselines = {oneCore(*work, name, 1e-3, "thousand/s")};
      const auto measurePeer = [&] { return 1e-3 * multiBufferRate(key.rsaBits); };
      const bool hasPeer = key.type == PXC_VAULT_RSA || key.type == PXC_VAULT_P256;
      if (const auto peer =
              hasPeer ? run_.ifAvailable(name + "/multi-buffer", "thousand/s", measurePeer) : std::nullopt)
        baselines.push_back(*peer);
      reportRate(*work, name, shrunk(count), 1e-3, baselines);
    }
    if (!run_.wants(name + "/latency")) return;
    const Result baseline =
        run_.once(name + "/latency/one-core", "ms", [&] { return 1000 * secondsOnHost(*work); });
    run_.report({name + "/latency", 1000 * secondsFor(*work, 1, 101), "ms"}, {baseline});
  }

  void measureAsyncSigning() {
    const std::string name = named("rsa-2048/async");
    if (!run_.wants(name)) return;
    const size_t count = shrunk(1 << 16);
    const auto work = signing(daemon(), {PXC_VAULT_RSA, 2048}, count, Caller::AsyncJobs);
    reportRate(*work, name, count, 1e-3, {oneCore(*work, name, 1e-3, "thousand/s")});
  }

  void measureCbc(const std::string& result, const std::string& direction, bool encrypting) {
    constexpr double kGigabytes = kCbcMessageSize / 1e9;
    const std::string name = named(result);
    const std::string figure = named("figure-7/" + direction);
    if (!run_.wants(name) && !run_.wantsUnder(figure)) return;
    const auto work = cbc(daemon(), encrypting, shrunk(4096));
    const Result baseline = oneCore(*work, name, kGigabytes, "GB/s");
    if (run_.wants(name)) reportRate(*work, name, shrunk(4096), kGigabytes, {baseline});
    if (!run_.wantsUnder(figure)) return;
    for (const size_t count : {1, 16, 64, 128, 1024, 4096}) {
      if (count <= shrunk(4096))
        reportRate(*work, fmt::format("{}/{}", figure, count), count, kGigabytes, {baseline});
    }
  }

  void measureTable3() {
    const std::string name = named("table-3");
    if (!run_.wants(name)) return;
    const auto work = rsaDecrypting(daemon(), shrunk(8192));
    const Result baseline = oneCore(*work, name, 1e-3, "thousand/s");
    for (const size_t count : {1, 16, 64, 112, 128, 1024, 4096, 8192}) {
      if (count <= shrunk(8192))
        reportRate(*work, fmt::format("{}/{}", name, count), count, 1e-3, {baseline});
    }
  }

  Run& run_;
  std::string suite_;
  std::string engine_;
  std::string gpu_;
  size_t shrinkage_;
  std::optional<DaemonProcess> daemon_;
};

}  // namespace

void measureVault(Run& run) {
  if (run.names("vault")) {
    run.open("vault", "cuda");  // only to name the device
    VaultSuite(run, "vault", "cuda", "exclusive", 1).measure();
    VaultSuite(run, "vault/shared", "cuda", "shared", 1).measureHeadlines();
    measureNeighbour(run);
  }
  if (run.names("vault-software")) VaultSuite(run, "vault-software", "software", "exclusive", 256).measure();
}

}  // namespace pxc::bench
