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
  static constexpr const char* kNames = "rsa ec aes hmac p384 ed25519 x25519";

  ScannedVault() : RunningVault(Start::Later) {
    need({"openssl"});
    must("openssl genrsa -out rsa.pem 2048 && openssl ecparam -name prime256v1 -genkey -noout -out ec.pem");
    for (const char* factor : {"rsa-factor1", "rsa-factor2"}) addNumber("prime", "rsa.pem", factor);
    for (const char* exponent : {"d", "rsa-exponent1", "rsa-exponent2"})
      addNumber("exponent", "rsa.pem", exponent);
    addNumber("scalar", "ec.pem", "priv");
    must("openssl ecparam -name secp384r1 -genkey -noout -out p384.pem");
    addNumber("scalar", "p384.pem", "priv");
    addCurve25519Key("ed25519");
    addCurve25519Key("x25519");
    const Bytes macKey = randomBytes(32, 77);
    write("hmac.key", viewOf(toHex(macKey)));
    needles.addKey("HMAC key", ByteView(macKey).first(16));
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

  // Clamping changes only a scalar's ends. Ed25519's scalar and prefix are the halves of its key's hash.
  void addCurve25519Key(const char* type) {
    must(
        fmt::format("openssl genpkey -algorithm {0} -out {0}.pem && openssl pkey -in {0}.pem -outform DER | "
                    "tail -c 32 >raw && "
                    "openssl dgst -sha512 -binary -out hash raw",
                    type));
    needles.addKey(type, ByteView(read("raw")).subspan(4, 16));
    for (const size_t at : {4, 36}) needles.addKey("expanded key", ByteView(read("hash")).subspan(at, 16));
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
    import("--hmac hmac.key", "hmac");
    for (const std::string name : {"p384", "ed25519", "x25519"}) import(name + ".pem", name);
    auto user = start(fmt::format("exec vault-user --forever {}", kNames));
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
    inDaemon.erase("expanded key");
    CHECK(listed(inDaemon) ==
          "AES key, HMAC key, ed25519, exponent, master key, prime, scalar, seed, x25519");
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
      start(fmt::format("exec pixelcrypt-vault passwd --store store --engine {} --gpu {} --passphrase-file - "
                        "--new-passphrase-file next < <(echo {})",
                        engineName(), sharesGpu() ? "shared" : "exclusive", kPassphrase));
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
  must(fmt::format("vault-user {}", kNames));
}

TEST_CASE_FIXTURE(ScannedVault,
                  "under load, device memory has keys only wrapped, and the master key only on a shared GPU" *
                      doctest::test_suite("vault/daemon/scan:device")) {
  std::unique_ptr<VaultEngine> engine;
  try {
    engine =
        cuda::startVault({masterKey.view()}, sharesGpu() ? cuda::GpuUse::Shared : cuda::GpuUse::Exclusive,
                         std::chrono::seconds(60));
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
  CHECK(listed(findings) == (sharesGpu() ? "master key, wrapped key" : "wrapped key"));
}

}  // namespace pxc::test
