#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <map>

#include "tests/vault/daemon/messages.h"
#include "vault/client/control.h"

namespace pxc::test {
namespace {

using namespace std::chrono_literals;

struct VaultAndClient : RunningVault {
  const pxc_vault_key_info key = (generate("p256", "ec"), find("ec"));
  VaultHandle client = connect();

  void freezeDaemon() const {
    REQUIRE(kill(daemon().id(), SIGSTOP) == 0);
    REQUIRE(waitpid(daemon().id(), nullptr, WUNTRACED) == daemon().id());
  }
};

bool holdsInChild(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) _exit(check() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

// Reads memory that another thread is writing, which is a deliberate race.
[[gnu::no_sanitize_thread]] uint64_t peek(const void* place) {
  return *static_cast<const volatile uint64_t*>(place);
}

}  // namespace

TEST_SUITE_BEGIN("vault/client/client");

TEST_CASE("with no daemon, the first call fails at once and says how to start one") {
  const RunningVault absent(RunningVault::Start::Later);
  MessageBatch batch({1}, 2);
  CHECK(batch.sign(absent.connect(3'600'000).get(), kEcdsaSha256) == PXC_ERROR_UNAVAILABLE);
  CHECK(batch[1].status == PXC_ERROR_UNAVAILABLE);
  CHECK(std::string(pxc_vault_error_message()).find(absent.socket() + "; start") != std::string::npos);
}

TEST_CASE_FIXTURE(VaultAndClient, "wrong calls are refused") {
  MessageBatch batch({key.key}, 1);
  CHECK(batch.sign(nullptr, kEcdsaSha256) == PXC_ERROR_ARGUMENT);
  CHECK(batch[0].status == PXC_ERROR_ARGUMENT);
  CHECK(batch.sign(client.get(), {4, PXC_VAULT_ECDSA_DER}) == PXC_ERROR_ARGUMENT);
  CHECK(batch.sign(client.get(), {sizeof kEcdsaSha256}) == PXC_ERROR_ARGUMENT);
  CHECK(batch.sign(client.get(), {sizeof kEcdsaSha256, PXC_VAULT_ECDSA_DER,
                                  static_cast<pxc_vault_hash>(7)}) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_vault_sign(client.get(), &kEcdsaSha256, nullptr, 1) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_vault_sign(client.get(), &kEcdsaSha256, nullptr, 0) == PXC_OK);

  struct {
    pxc_vault_signing known = kEcdsaSha256;
    uint64_t added = 1;
  } later;
  later.known.struct_size = sizeof later;
  CHECK(batch.sign(client.get(), later.known) == PXC_ERROR_UNSUPPORTED);
  later.added = 0;
  CHECK(batch.sign(client.get(), later.known) == PXC_OK);

  pxc_vault_key_info info{sizeof info};
  CHECK(pxc_vault_find(client.get(), "other", &info) == PXC_ERROR_NO_SUCH_KEY);
  CHECK(pxc_vault_find(client.get(), "a\"b", &info) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_vault_find(client.get(), std::string(300, 'a').c_str(), &info) == PXC_ERROR_ARGUMENT);
}

TEST_CASE_FIXTURE(VaultAndClient, "the parts of a CBC chain must come in separate calls") {
  const pxc_vault_key aes = generate("aes-128", "aes");
  const auto advisesSeparateCalls = [] {
    return std::string(pxc_vault_error_message()).find("in separate calls") != std::string::npos;
  };
  for (const auto call : {pxc_vault_encrypt_cbc, pxc_vault_decrypt_cbc}) {
    MessageBatch batch({aes}, 3);
    Bytes ivs(32);
    batch[2].iv = ivs.data();
    for (const size_t distance : {0, 15}) {
      batch[0].iv = &ivs[distance];
      CHECK(call(client.get(), batch.data(), batch.size()) == PXC_ERROR_ARGUMENT);
      CHECK(advisesSeparateCalls());
      CHECK((batch[1].status == PXC_ERROR_ARGUMENT && batch.isUntouched(0) && ivs == Bytes(32)));
    }
    batch[0].iv = &ivs[16];
    CHECK(call(client.get(), batch.data(), batch.size()) == PXC_OK);
    MessageBatch tooLong({aes}, 1, PXC_VAULT_MAX_CBC_SIZE + 16);
    CHECK(call(client.get(), tooLong.data(), 1) == PXC_ERROR_LIMIT);
    CHECK(advisesSeparateCalls());
  }
}

TEST_CASE_FIXTURE(VaultAndClient, "more threads than slots share one client") {
  std::vector<std::future<bool>> threads(80);
  for (size_t i = 0; i < threads.size(); ++i)
    threads[i] = std::async(std::launch::async, signsCorrectly, client.get(), key, i < 2 ? 5000 : 70);
  for (auto& thread : threads) CHECK(thread.get());
}

TEST_CASE_FIXTURE(VaultAndClient,
                  "both sides of a fork go on, whatever the child does with its descriptors") {
  REQUIRE(signsCorrectly(client.get(), key));
  std::atomic<bool> busy = true;
  auto parent = std::async(std::launch::async, [&] {
    bool right = true;
    for (MessageBatch batch({key.key}, 1); busy; batch[0].output_size = 72)
      right &= batch.sign(client.get(), kEcdsaSha256) == PXC_OK;
    return right;
  });
  for (int round = 0; round < 10; ++round)
    CHECK(holdsInChild([&] { return signsCorrectly(client.get(), key); }));
  CHECK(holdsInChild([&] {
    constexpr int kDescriptors = 64;
    const int null = open("/dev/null", O_RDONLY);
    for (int descriptor = 3; descriptor < kDescriptors; ++descriptor) dup2(null, descriptor);
    bool right = signsCorrectly(client.get(), key);
    for (int descriptor = 3; descriptor < kDescriptors; ++descriptor)
      right &= fcntl(descriptor, F_GETFD) == 0;
    return right;
  }));
  CHECK(holdsInChild([&] { return client.reset(), true; }));
  busy = false;
  CHECK(parent.get());
}

TEST_CASE_FIXTURE(VaultAndClient, "a batch in place survives kill -9 in its middle") {
  const Bytes aesKey = hex(kKey);
  const pxc_vault_key aes = import("--aes key", "aes");
  MessageBatch batch({aes}, 3000, 16 * kKiB);
  for (size_t i = 0; i < batch.size(); ++i) batch[i].output_size = batch[i].input_size;
  REQUIRE(signsCorrectly(client.get(), key));
  const uint8_t* iv = batch[0].iv;
  const uint64_t firstIv = peek(iv);
  auto call = std::async(std::launch::async, pxc_vault_encrypt_cbc, client.get(), batch.data(), batch.size());
  while (peek(iv) == firstIv && call.wait_for(50us) != std::future_status::ready) continue;
  stopDaemon(SIGKILL);
  startDaemon();
  REQUIRE(call.get() == PXC_OK);
  for (size_t i = 0; i < batch.size(); ++i) {
    Bytes expected = batch.input(i);
    reference::Encryptor("aes-128-cbc", aesKey, MessageBatch::firstIv(i)).update(expected);
    REQUIRE((batch.output(i) == expected));
  }
}

TEST_CASE_FIXTURE(VaultAndClient, "a call ends at its deadline, and a late answer goes nowhere") {
  const VaultHandle hasty = connect(300);
  REQUIRE(signsCorrectly(hasty.get(), key));
  freezeDaemon();
  MessageBatch batch({key.key}, 10000);
  const auto began = vault::Clock::now();
  CHECK(batch.sign(hasty.get(), kEcdsaSha256) == PXC_ERROR_TIMEOUT);
  CHECK((vault::Clock::now() - began >= 300ms && vault::Clock::now() - began < 3s));
  CHECK(batch[9999].status == PXC_ERROR_TIMEOUT);
  CHECK(MessageBatch({key.key}, 1).sign(connect(100).get(), kEcdsaSha256) == PXC_ERROR_TIMEOUT);
  REQUIRE(kill(daemon().id(), SIGCONT) == 0);
  CHECK(eventually([&] { return signsCorrectly(hasty.get(), key); }));
  CHECK(batch.isUntouched(0));
  stopDaemon();
  CHECK(batch.sign(hasty.get(), kEcdsaSha256) == PXC_ERROR_TIMEOUT);
}

TEST_CASE_FIXTURE(RunningVault, "kill -9 during changes loses no acknowledged key") {
  const std::string address = socket();
  vault::Client client({sizeof(pxc_vault_options), address.c_str()});
  vault::Control control(client);
  std::map<std::string, pxc_vault_key> acknowledged;
  std::atomic<size_t> tried = 0;
  std::atomic<bool> killing = true;
  control.status();
  auto writer = std::async(std::launch::async, [&] {
    // The keys must be enough for the list to need a second page.
    while (killing || acknowledged.size() < 400) {
      const std::string name = fmt::format("{:064}", tried++);
      try {
        const pxc_vault_key id = control.generate(name, PXC_VAULT_P256, 256).id;
        acknowledged[name] = id;
      } catch (const Error& error) {
        // A change that was sent twice would be PXC_ERROR_EXISTS.
        if (error.status() != PXC_ERROR_UNAVAILABLE) throw;
      }
    }
  });
  for (int round = 0; round < 20; ++round) {
    const size_t before = tried;
    eventually([&] { return tried > before + 1 || writer.wait_for(0s) == std::future_status::ready; });
    std::this_thread::sleep_for(round * 170us);
    stopDaemon(SIGKILL);
    startDaemon();
  }
  killing = false;
  writer.get();
  CHECK(tried > acknowledged.size());

  restartDaemon();
  std::map<std::string, pxc_vault_key> kept;
  const auto keep = [](const pxc_vault_key_info* info, void* to) {
    (*static_cast<decltype(kept)*>(to))[info->name] = info->key;
  };
  REQUIRE(pxc_vault_list(connect().get(), keep, &kept) == PXC_OK);
  CHECK(std::ranges::includes(kept, acknowledged));
  CHECK(signsCorrectly(connect().get(), find(acknowledged.rbegin()->first)));
}

TEST_SUITE_END();

}  // namespace pxc::test
