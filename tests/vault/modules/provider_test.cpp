// The provider, through libcrypto's API.
#include <openssl/async.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/provider.h>
#include <openssl/ssl.h>
#include <openssl/store.h>
#include <poll.h>
#include <sys/wait.h>

#include <atomic>
#include <deque>
#include <thread>

#include "tests/vault/modules/public_check.h"

namespace pxc::test {
namespace {

class Library {
 public:
  explicit Library(const VaultWithKeys& vault) {
    // Should the configured socket be ignored, the system's vault must not answer instead.
    setenv("PIXELCRYPT_VAULT_SOCKET", vault.path("no-socket").c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
    REQUIRE(OSSL_LIB_CTX_load_config(get(), vault.path("provider.cnf").c_str()) == 1);
    ERR_clear_error();
  }

  OSSL_LIB_CTX* get() const { return context_.get(); }

  KeyHandle readKey(ByteView pem) const {
    return KeyHandle(
        PEM_read_bio_PrivateKey_ex(inputOf(pem).get(), nullptr, nullptr, nullptr, get(), nullptr));
  }

  KeyHandle loadKey(const std::string& uri) const {
    const Owned<OSSL_STORE_CTX, OSSL_STORE_close> store(
        OSSL_STORE_open_ex(uri.c_str(), get(), nullptr, nullptr, nullptr, nullptr, nullptr, nullptr));
    REQUIRE(store);
    const Owned<OSSL_STORE_INFO, OSSL_STORE_INFO_free> found(OSSL_STORE_load(store.get()));
    REQUIRE(found);
    return KeyHandle(OSSL_STORE_INFO_get1_PKEY(found.get()));
  }

  // Returns null on failure.
  DigestContext beginSigning(EVP_PKEY* key, ByteView start) const {
    DigestContext context(EVP_MD_CTX_new());
    if (EVP_DigestSignInit_ex(context.get(), nullptr, "SHA256", get(), nullptr, key, nullptr) != 1 ||
        EVP_DigestSignUpdate(context.get(), start.data(), start.size()) != 1)
      context.reset();
    return context;
  }

 private:
  Owned<OSSL_LIB_CTX, OSSL_LIB_CTX_free> context_{OSSL_LIB_CTX_new()};
};

// Returns no bytes on failure.
Bytes finishSigning(const DigestContext& context, ByteView rest = {}, size_t capacity = 512) {
  Bytes signature(capacity);
  if (!context || EVP_DigestSignUpdate(context.get(), rest.data(), rest.size()) != 1 ||
      EVP_DigestSignFinal(context.get(), signature.data(), &capacity) != 1)
    return {};
  signature.resize(capacity);
  return signature;
}

std::string_view providerOf(const KeyHandle& key) {
  REQUIRE(key);
  return OSSL_PROVIDER_get0_name(EVP_PKEY_get0_provider(key.get()));
}

void checkSigns(const Library& library, const KeyHandle& key) {
  REQUIRE(key);
  const MemoryInput pem(BIO_new(BIO_s_mem()));
  REQUIRE(PEM_write_bio_PUBKEY(pem.get(), key.get()) == 1);
  char* text = nullptr;
  const long length = BIO_get_mem_data(pem.get(), &text);
  CHECK(verifies(viewOf(text, length), viewOf("text"),
                 finishSigning(library.beginSigning(key.get(), viewOf("text")))));
}

// Both ends are in the library, and make their ephemeral keys there.
void checkHandshake(const VaultWithKeys& vault, const Library& library, const char* query,
                    const std::string& name, const KeyHandle& key, int version) {
  const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new_ex(library.get(), query, TLS_method()));
  REQUIRE(context);
  REQUIRE(SSL_CTX_set1_groups_list(context.get(), "P-384:P-256:X25519") == 1);
  REQUIRE(SSL_CTX_set_max_proto_version(context.get(), version) == 1);
  REQUIRE(SSL_CTX_use_certificate_chain_file(context.get(), vault.path(name + ".crt").c_str()) == 1);
  REQUIRE(SSL_CTX_use_PrivateKey(context.get(), key.get()) == 1);
  const Owned<SSL, SSL_free> client(SSL_new(context.get()));
  const Owned<SSL, SSL_free> server(SSL_new(context.get()));
  BIO* clientEnd = nullptr;
  BIO* serverEnd = nullptr;
  REQUIRE(BIO_new_bio_pair(&clientEnd, 0, &serverEnd, 0) == 1);
  SSL_set_bio(client.get(), clientEnd, clientEnd);
  SSL_set_bio(server.get(), serverEnd, serverEnd);
  for (int flight = 0; flight < 3; ++flight) {
    SSL_connect(client.get());
    SSL_accept(server.get());
  }
  REQUIRE(SSL_is_init_finished(client.get()) == 1);
  REQUIRE(SSL_is_init_finished(server.get()) == 1);
  CHECK(SSL_get_negotiated_group(server.get()) == NID_secp384r1);
}

void checkEveryKey(const VaultWithKeys& vault, const Library& library, const char* query) {
  checkSigns(library, KeyHandle(EVP_PKEY_Q_keygen(library.get(), query, "EC", "P-384")));
  checkSigns(library, KeyHandle(EVP_PKEY_Q_keygen(library.get(), query, "RSA", size_t{512})));
  for (const std::string name : {"rsa", "ec"}) {
    for (const KeyHandle& key :
         {library.loadKey("pixelcrypt:" + name), library.readKey(vault.read(name + ".ref")),
          library.loadKey(vault.path(name + ".key")), library.readKey(vault.read(name + ".key"))}) {
      checkSigns(library, key);
      for (const int version : {TLS1_2_VERSION, TLS1_3_VERSION})
        checkHandshake(vault, library, query, name, key, version);
    }
  }
  CHECK(ERR_get_error() == 0);
}

// OpenSSL evicts entries at random once it has 500, and each query makes one.
void floodCache(const Library& library) {
  for (int i = 0; i < 2000; ++i) {
    const Owned<EVP_KEYMGMT, EVP_KEYMGMT_free> manager(
        EVP_KEYMGMT_fetch(library.get(), i % 2 == 0 ? "EC" : "RSA", fmt::format("?flood={}", i).c_str()));
    REQUIRE(manager);
  }
}

std::string takeErrorDetails() {
  std::string details;
  for (const char* detail = nullptr; ERR_get_error_all(nullptr, nullptr, nullptr, &detail, nullptr) != 0;)
    details += detail;
  return details;
}

// One signature in an async job of its own.
class SigningJob : public NonCopyable {
 public:
  SigningJob(const Library& library, const KeyHandle& key, const std::string& text)
      : context_(library.beginSigning(key.get(), viewOf(text))) {}

  // Starts or resumes the job. Returns false if it has paused.
  bool step() {
    const auto sign = [](void* argument) {
      SigningJob& own = **static_cast<SigningJob**>(argument);
      own.signature = finishSigning(own.context_);
      return 1;
    };
    std::array<void*, 1> self = {this};
    int result = 0;
    return ASYNC_start_job(&job_, waiting_.get(), &result, sign, static_cast<void*>(self.data()),
                           sizeof self) != ASYNC_PAUSE;
  }
  bool isReady(int milliseconds) const {
    pollfd watched{-1, POLLIN};
    size_t count = 0;
    ASYNC_WAIT_CTX_get_all_fds(waiting_.get(), &watched.fd, &count);
    return poll(&watched, 1, milliseconds) == 1;
  }

  Bytes signature;

 private:
  DigestContext context_;
  Owned<ASYNC_WAIT_CTX, ASYNC_WAIT_CTX_free> waiting_{ASYNC_WAIT_CTX_new()};
  ASYNC_JOB* job_ = nullptr;
};

}  // namespace

TEST_SUITE_BEGIN("vault/modules/provider");

TEST_CASE_FIXTURE(VaultWithKeys,
                  "every key and TLS group works, whatever the order, the query and the cache") {
  for (const ProviderOrder order : {ProviderOrder::DefaultFirst, ProviderOrder::OursFirst}) {
    configureProvider(order);
    for (const char* query : {"", "?fips=no", "?provider=default", "?provider=pixelcrypt"}) {
      INFO(static_cast<int>(order), " ", std::string(query));
      const Library library(*this);
      checkEveryKey(*this, library, query);
      const KeyHandle key = library.loadKey("pixelcrypt:ec");
      CHECK(providerOf(key) == "pixelcrypt");
      // This empties the cache, so the signature puts our key manager first in it.
      REQUIRE(EVP_set_default_properties(library.get(), query) == 1);
      checkSigns(library, key);
      checkEveryKey(*this, library, nullptr);
      floodCache(library);
      checkSigns(library, key);
      checkEveryKey(*this, library, query);
    }
  }
}

TEST_CASE_FIXTURE(VaultWithKeys, "a key that is made through the provider is checked, and copied in part") {
  const Library library(*this);
  const KeyHandle key(EVP_PKEY_Q_keygen(library.get(), "provider=pixelcrypt", "EC", "P-256"));
  REQUIRE(providerOf(key) == "pixelcrypt");
  const auto passes = [&](const KeyHandle& checked, int (*check)(EVP_PKEY_CTX*)) {
    const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(
        EVP_PKEY_CTX_new_from_pkey(library.get(), checked.get(), nullptr));
    return check(context.get()) == 1;
  };
  const KeyHandle curve(EVP_PKEY_new());
  REQUIRE(EVP_PKEY_copy_parameters(curve.get(), key.get()) == 1);
  CHECK(!passes(curve, EVP_PKEY_private_check));
  const uint8_t infinity = 0;
  REQUIRE(EVP_PKEY_set1_encoded_public_key(curve.get(), &infinity, 1) == 1);
  CHECK(!passes(curve, EVP_PKEY_public_check));
  CHECK(passes(key, EVP_PKEY_check));
  ERR_clear_error();
  CHECK(EVP_PKEY_set1_encoded_public_key(library.loadKey("pixelcrypt:ec").get(), &infinity, 1) != 1);
  CHECK(takeErrorDetails().find("cannot be changed") != std::string::npos);
}

constexpr std::array kSavings = {"sed 's/$/\\r/' rsa.ref",
                                 "head -c -1 rsa.ref",
                                 "cat rsa.crt rsa.ref",
                                 "cat rsa.ref rsa.crt",
                                 "printf '\\xef\\xbb\\xbf' | cat - rsa.ref",
                                 "echo 'For the shop' | cat - rsa.ref"};

TEST_CASE_FIXTURE(VaultWithKeys, "openssl reads a reference as people save it" *
                                     doctest::test_suite("vault/modules/provider:openssl")) {
  for (const char* saving : kSavings) {
    INFO(std::string(saving));
    must(fmt::format("{} >saved", saving));
    openssl("pkey -in saved -pubout | cmp - rsa.pub");
  }
}

TEST_CASE_FIXTURE(VaultWithKeys, "a reference is read as people save it, and never when cut short") {
  const Library library(*this);
  const KeyHandle expected = library.readKey(read("rsa.key"));
  for (const char* saving : kSavings) {
    INFO(std::string(saving));
    must(fmt::format("{} >saved", saving));
    const KeyHandle key = library.readKey(read("saved"));
    REQUIRE(key);
    CHECK(EVP_PKEY_eq(key.get(), expected.get()) == 1);
  }

  must("grep -v ^- rsa.ref | base64 -d >rsa.der");
  const Bytes der = read("rsa.der");
  for (size_t size = 1; size <= der.size(); ++size) {
    const MemoryInput pem(BIO_new(BIO_s_mem()));
    REQUIRE(PEM_write_bio(pem.get(), "PIXELCRYPT VAULT KEY", "", der.data(), static_cast<long>(size)) > 0);
    char* text = nullptr;
    const long length = BIO_get_mem_data(pem.get(), &text);
    CHECK((library.readKey(viewOf(text, length)) != nullptr) == (size == der.size()));
    CHECK((takeErrorDetails().find("damaged") == std::string::npos) == (size == der.size()));
  }
}

TEST_CASE_FIXTURE(VaultWithKeys, "a key matches its own public half, and exports nothing else") {
  addKey("other-rsa", kRsa);
  addKey("other-ec", kEc);
  const Library library(*this);
  for (const std::string name : {"rsa", "ec"}) {
    const KeyHandle key = library.readKey(read(name + ".ref"));
    REQUIRE(key);
    for (const char* form : {".ref", ".key"}) {
      for (const std::string& candidate : {name, "other-" + name}) {
        const KeyHandle other = library.readKey(read(candidate + form));
        CHECK(EVP_PKEY_eq(key.get(), other.get()) == static_cast<int>(candidate == name));
        CHECK(EVP_PKEY_eq(other.get(), key.get()) == static_cast<int>(candidate == name));
      }
    }
    CHECK(ERR_get_error() == 0);

    OSSL_PARAM* exported = nullptr;
    REQUIRE(EVP_PKEY_todata(key.get(), EVP_PKEY_KEYPAIR, &exported) == 1);
    const Owned<OSSL_PARAM, OSSL_PARAM_free> parts(exported);
    CHECK(OSSL_PARAM_locate(exported, name == "ec" ? OSSL_PKEY_PARAM_PUB_KEY : OSSL_PKEY_PARAM_RSA_N) !=
          nullptr);
    CHECK(OSSL_PARAM_locate(exported, name == "ec" ? OSSL_PKEY_PARAM_PRIV_KEY : OSSL_PKEY_PARAM_RSA_D) ==
          nullptr);
  }
}

TEST_CASE_FIXTURE(VaultWithKeys, "contexts and keys are copied, used again, and shared by threads") {
  const Library library(*this);
  for (const std::string name : {"rsa", "ec"}) {
    const Bytes publicKey = read(name + ".pub");
    const KeyHandle key(EVP_PKEY_dup(library.readKey(read(name + ".ref")).get()));
    DigestContext original = library.beginSigning(key.get(), viewOf("shared "));
    const DigestContext copy(EVP_MD_CTX_new());
    REQUIRE(EVP_MD_CTX_copy_ex(copy.get(), original.get()) == 1);
    CHECK(verifies(publicKey, viewOf("shared one"), finishSigning(original, viewOf("one"))));
    // OpenSSL 3.0.13 cannot begin again in a copy, with any provider.
    REQUIRE(EVP_DigestSignInit(original.get(), nullptr, nullptr, nullptr, nullptr) == 1);
    CHECK(verifies(publicKey, viewOf("anew"), finishSigning(original, viewOf("anew"))));
    original.reset();
    CHECK(verifies(publicKey, viewOf("shared two"), finishSigning(copy, viewOf("two"))));
    CHECK(finishSigning(library.beginSigning(key.get(), {}), {}, 16).empty());
    ERR_clear_error();

    std::atomic<int> good = 0;
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 50; ++i) {
          const std::string message = std::to_string(i);
          if (verifies(publicKey, viewOf(message),
                       finishSigning(library.beginSigning(key.get(), viewOf(message)))))
            ++good;
        }
      });
    }
    threads.clear();
    CHECK(good == 200);
  }
}

TEST_CASE_FIXTURE(VaultWithKeys, "the configured deadline ends a wait for the daemon") {
  configureProvider(ProviderOrder::DefaultFirst, "deadline_ms = 1500");
  const Library library(*this);
  const KeyHandle key = library.readKey(read("ec.ref"));
  REQUIRE(key);
  stopDaemon();
  CHECK(finishSigning(library.beginSigning(key.get(), {})).empty());
  CHECK(takeErrorDetails().find("within 1500 ms") != std::string::npos);
}

TEST_CASE_FIXTURE(
    VaultWithKeys,
    "one thread has more signatures in flight than a ring has slots, and each gets its own result" *
        doctest::test_suite("vault/modules/provider:async")) {
  addKey("gone", kEc);
  const Library library(*this);
  const std::array<std::string, 3> names = {"rsa", "ec", "gone"};
  std::vector<KeyHandle> keys;
  keys.reserve(names.size());
  for (const std::string& name : names) keys.push_back(library.loadKey("pixelcrypt:" + name));
  must("pixelcrypt-vault delete --name gone --socket " + socket());
  REQUIRE(kill(daemon().id(), SIGSTOP) == 0);
  must(fmt::format("until ! grep -L 'State:.T' /proc/{}/task/*/status | grep -q .; do sleep 0.01; done",
                   daemon().id()));
  std::deque<SigningJob> jobs;
  for (size_t i = 0; i < 300; ++i) CHECK(!jobs.emplace_back(library, keys[i % 3], std::to_string(i)).step());
  CHECK((!jobs[0].isReady(100) && !jobs[0].step()));
  // A server drops the job of a client that has hung up.
  const auto countDescriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = countDescriptors();
  CHECK(!SigningJob(library, keys[0], "dropped").step());
  CHECK(countDescriptors() == before);
  REQUIRE(kill(daemon().id(), SIGCONT) == 0);
  for (size_t i = 0; i < jobs.size(); ++i) {
    REQUIRE((jobs[i].isReady(20000) && jobs[i].step()));
    CHECK(!jobs[i].isReady(0));
    CHECK(verifies(read(names[i % 3] + ".pub"), viewOf(std::to_string(i)), jobs[i].signature) ==
          (i % 3 != 2));
    if (i % 3 == 2) CHECK(takeErrorDetails().find("key") != std::string::npos);
  }

  const pid_t child = fork();
  if (child == 0) {
    SigningJob job(library, keys[1], "child");
    _exit(!job.step() && job.isReady(20000) && job.step() && !job.signature.empty() ? 0 : 1);
  }
  int status = -1;
  CHECK((waitpid(child, &status, 0) == child && status == 0));
}

TEST_CASE_FIXTURE(Sandbox, "each module exports its entry point alone") {
  need({"nm"});
  const auto exportsOf = [&](const std::filesystem::path& module) {
    return must(fmt::format("nm --dynamic --defined-only --format=just-symbols '{}'", module.native()))
        .output;
  };
  CHECK(exportsOf(providerModule()) == "OSSL_provider_init\n");
  CHECK(exportsOf(pkcs11Module()) == "C_GetFunctionList\n");
}

TEST_SUITE_END();

}  // namespace pxc::test
