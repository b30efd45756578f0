#include <fcntl.h>
#include <fmt/ranges.h>
#include <openssl/pem.h>
#include <unistd.h>

#include <algorithm>

#include "tests/support/memory_scan.h"
#include "tests/vault/daemon/messages.h"
#include "vault/daemon/daemon.h"
#include "vault/engine/cuda/engine.h"

namespace pxc::test {
namespace {

struct ScannedVault : RunningVault {
  ScannedVault() : RunningVault(Start::Later) {
    need({"openssl"});
    must("openssl genrsa -out rsa.pem 2048 && openssl ecparam -name prime256v1 -genkey -noout -out ec.pem");
    for (const char* factor : {"rsa-factor1", "rsa-factor2"}) addNumber("prime", "rsa.pem", factor);
    for (const char* exponent : {"d", "rsa-exponent1", "rsa-exponent2"})
      addNumber("exponent", "rsa.pem", exponent);
    addNumber("scalar", "ec.pem", "priv");
    needles.addKey("AES key", hex(kKey));
    addRoundKeys(needles, hex(kKey));
    needles.add("passphrase", viewOf(kPassphrase));
    needles.addKey("master key", masterKey.view());
    needles.addKey("master key", masterKey.view().last(16));

    constexpr size_t kSaltAt = 13;
    const vault::ScryptCost cost = vault::costOf(header);
    Bytes derived(32);
    REQUIRE(EVP_PBE_scrypt(kPassphrase.data(), kPassphrase.size(), &header[kSaltAt], 32,
                           uint64_t{1} << cost.logN, cost.r, cost.p, 0, derived.data(), derived.size()) == 1);
    needles.addKey("derived key", derived);
  }

  // Adds every 16 bytes of the secret, from either end.
  void addNumber(const char* kind, const char* file, const char* name) {
    const Owned<BIO, BIO_free> pem(BIO_new_file(path(file).c_str(), "r"));
    const vault::OpenSslKey key(PEM_read_bio_PrivateKey(pem.get(), nullptr, nullptr, nullptr));
    const vault::BigNumber number = vault::numberOf(key.get(), name);
    REQUIRE(number);
    Bytes bytes(roundUp(BN_num_bytes(number.get()), 16));
    BN_bn2binpad(number.get(), bytes.data(), static_cast<int>(bytes.size()));
    for (int order = 0; order < 2; ++order, std::ranges::reverse(bytes)) {
      for (size_t at = 0; at < bytes.size(); at += 16) needles.addKey(kind, ByteView(bytes).subspan(at));
    }
  }

  // All that the daemon drew from the system, 32 bytes at a time: the page key, and the kernel's seed.
  void addSeeds() {
    const Bytes seeds = read("seeds");
    REQUIRE(seeds.size() >= 32);
    for (size_t at = 0; at < seeds.size(); at += 16) needles.addKey("seed", ByteView(seeds).subspan(at));
  }

  std::unique_ptr<Process> importAndLoad() const {
    import("rsa.pem", "rsa");
    import("ec.pem", "ec");
    import("--aes key", "aes");
    auto user = start("exec vault-user --forever rsa ec aes");
    REQUIRE(eventually([&] { return !user->output().empty(); }));
    return user;
  }

  const Bytes whole = read("store");
  const ByteView header = ByteView(whole).first(vault::kStoreHeaderSize);
  const Secret masterKey = vault::masterKeyOf(header, viewOf(kPassphrase));
  Needles needles;
};

std::string listed(const Findings& findings) { return fmt::format("{}", fmt::join(findings, ", ")); }

}  // namespace

TEST_CASE_FIXTURE(ScannedVault, "under load, only the software engine has keys in host memory" *
                                    doctest::test_suite("vault/daemon/scan")) {
  if (geteuid() != 0) skipSuite("only root can read the daemon's memory");
  // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread
  setenv("LD_PRELOAD", (testsFolder() / "libseed-spy.so").c_str(), 1);
  startDaemon();
  unsetenv("LD_PRELOAD");
  // NOLINTEND(concurrency-mt-unsafe)
  addSeeds();
  const auto user = importAndLoad();
  Findings inDaemon = scan(daemon().id(), needles);
  needles.add("socket", viewOf(socket()));
  CHECK(listed(scan(user->id(), needles)) == "socket");
  CHECK(user->output() == "used\n");
  if (std::string_view(engineName()) == "cuda") {
    CHECK(listed(inDaemon) == "");
  } else {
    // OpenSSL keeps a schedule in whatever form suits the CPU, and only while it works.
    inDaemon.erase("round key");
    CHECK(listed(inDaemon) == "AES key, exponent, master key, prime, scalar, seed");
  }
}

TEST_CASE_FIXTURE(ScannedVault, "passwd leaves no key that it has rewrapped in host memory" *
                                    doctest::test_suite("vault/daemon/scan")) {
  if (geteuid() != 0) skipSuite("only root can read the command's memory");
  startDaemon();
  importAndLoad();
  stopDaemon();
  must("mkfifo next");
  const auto passwd =
      start(fmt::format("exec pixelcrypt-vault passwd --store store --engine {} --passphrase-file - "
                        "--new-passphrase-file next < <(echo {})",
                        engineName(), kPassphrase));
  {
    // passwd opens the pipe once the keys are rewrapped.
    File next = File::open(path("next"), O_WRONLY, "the pipe");
    needles.add("name", viewOf("--new-passphrase-file"));
    Findings findings = scan(passwd->id(), needles);
    // These are on the host by the command's nature.
    for (const char* kind : {"master key", "derived key", "passphrase"}) findings.erase(kind);
    CHECK(listed(findings) == "name");
    next.write(viewOf(kPassphrase));
  }
  CHECK(passwd->wait().status == 0);
  startDaemon();
  must("vault-user rsa ec aes");
}

TEST_CASE_FIXTURE(ScannedVault, "under load, device memory has keys only wrapped" *
                                    doctest::test_suite("vault/daemon/scan:device")) {
  std::unique_ptr<VaultEngine> engine;
  try {
    engine = cuda::startVault({masterKey.view()}, std::chrono::seconds(60));
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNAVAILABLE) throw;
    remove_all(path("store").parent_path().parent_path());
    skipSuite(error.what());
  }
  vault::Store store(path("store"));
  std::vector<Bytes> copies(5);
  {
    const vault::Daemon served(*engine, store, {socket(), path("audit.log")});
    const auto user = importAndLoad();
    for (Bytes& copy : copies) copy = cuda::deviceMemoryOf(*engine);
    CHECK(user->output() == "used\n");
  }
  for (const vault::KeyRecord& record : store.load(vault::sealJobOn(*engine, 0)).records)
    needles.add("wrapped key", viewOf(record.wrapped.material, 16));
  Findings findings;
  for (const Bytes& copy : copies) needles.search(copy, findings);
  CHECK(listed(findings) == "wrapped key");
}

}  // namespace pxc::test
