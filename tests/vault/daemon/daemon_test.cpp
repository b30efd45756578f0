#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <future>

#include "tests/fuzz/request_harness.h"
#include "tests/support/memory_scan.h"
#include "tests/vault/daemon/gated_engine.h"
#include "tests/vault/daemon/messages.h"
#include "vault/daemon/acceptor.h"
#include "vault/daemon/daemon.h"
#include "vault/daemon/request.h"

namespace pxc::test {
namespace {

using vault::Operation;

struct GatedVault : RunningVault {
  GatedVault() : RunningVault(Start::Later) {}
  ~GatedVault() override { gate.isOpen = true; }

  std::future<bool> signLater(pxc_vault* client, size_t count) const {
    return std::async(std::launch::async, signsCorrectly, client, key, count);
  }
  std::shared_ptr<vault::Link> rawLink() const {
    return vault::dial({socket()}, false, vault::Clock::now() + std::chrono::minutes(1));
  }
  // Returns once every slot but the key manager's is held.
  void awaitFullEngine() const {
    REQUIRE(eventually([&] { return gate.started == gate.slotCount() - 1; }));
  }

  // Reads the slots through the kernel, since a worker may be wiping them.
  bool slotsHold(ByteView bytes) {
    const File memory = File::open("/proc/self/mem", O_RDONLY, "this process's memory");
    Bytes copy(kSlotDataSize);
    for (uint32_t number = 0; number < gate.slotCount(); ++number) {
      const auto address = reinterpret_cast<off_t>(gate.slot(number).data);
      REQUIRE(pread(memory.descriptor(), copy.data(), copy.size(), address) == std::ssize(copy));
      if (memmem(copy.data(), copy.size(), bytes.data(), bytes.size()) != nullptr) return true;
    }
    return false;
  }

  vault::Store store{path("store")};
  GatedEngine gate{
      vault::masterKeyOf(ByteView(read("store")).first(vault::kStoreHeaderSize), viewOf(kPassphrase)).view()};
  vault::Daemon served{gate, store, {socket(), path("audit.log")}};
  const pxc_vault_key_info key = (generate("p256", "ec"), find("ec"));
};

pxc_status answerOf(vault::Link& link, uint32_t slot) {
  REQUIRE(link.await(slot, {}, vault::Clock::now() + std::chrono::minutes(1)) == vault::Link::Wait::Answered);
  return vault::statusOfNumber(link.slot(slot).answer.status);
}

void askForSignature(vault::Link& link, pxc_vault_key key) {
  vault::RingSlot& slot = link.slot(0);
  slot.request = {Operation::SignEcdsa, 1, 16};
  slot.parameters[3] = PXC_VAULT_ECDSA_RAW;
  slot.entries[0] = {key, 32, 64};
  link.submit(0);
}

Bytes requestBytes(Operation operation, uint32_t count, const Bytes& parameters,
                   const std::vector<vault::Entry>& entries = {}) {
  const vault::RequestHeader header{operation, count, static_cast<uint32_t>(parameters.size())};
  Bytes bytes;
  for (const ByteView part : {viewOf(&header, sizeof header), ByteView(parameters), bytesOf(entries)})
    append(bytes, part);
  return bytes;
}

}  // namespace

TEST_SUITE_BEGIN("vault/daemon/daemon");

TEST_CASE_FIXTURE(
    GatedVault, "the next free slot goes to a client that has none, however many a greedy one has waiting") {
  const VaultHandle greedy = connect(60'000);
  const auto modest = rawLink();
  gate.isOpen = false;
  auto flood = signLater(greedy.get(), 6400);
  awaitFullEngine();

  askForSignature(*modest, key.key);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  gate.letOneThrough();
  CHECK(eventually([&] { return gate.started == gate.slotCount(); }));
  CHECK(gate.latestCount == 1);
  gate.isOpen = true;
  CHECK(answerOf(*modest, 0) == PXC_OK);
  CHECK(flood.get());
}

TEST_CASE_FIXTURE(GatedVault, "a lost device fails the requests that it has, and those that wait") {
  const VaultHandle client = connect();
  gate.isOpen = false;
  MessageBatch batch({key.key}, size_t{64} * vault::kRingSlots);
  auto call = std::async(std::launch::async, [&] {
    const pxc_status status = batch.sign(client.get(), kEcdsaSha256);
    return std::pair(status, std::string(pxc_vault_error_message()));
  });
  awaitFullEngine();
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  gate.isLost = true;
  const auto [status, reason] = call.get();
  CHECK(status == PXC_ERROR_DEVICE);
  CHECK(reason == "the GPU fell off the bus");
  CHECK(batch[batch.size() - 1].status == PXC_ERROR_DEVICE);
  CHECK(statusOf([&] { served.checkServing(); }) == PXC_ERROR_DEVICE);
}

TEST_CASE_FIXTURE(GatedVault, "a lost device fails a change, and leaves the store as it was") {
  const Bytes before = read("store");
  gate.heldOperation = VaultOperation::Generate;
  gate.isOpen = false;
  const auto command = start("pixelcrypt-vault generate p256 --name late");
  REQUIRE(eventually([&] { return gate.started == 1; }));
  gate.isLost = true;
  const Outcome outcome = command->wait();
  CHECK_MESSAGE((outcome.status == 1 && outcome.says("fell off the bus")), outcome.output);
  CHECK(read("store") == before);
}

TEST_CASE_FIXTURE(GatedVault, "a slot that is submitted twice is not in two jobs at once") {
  const auto link = rawLink();
  gate.isOpen = false;
  askForSignature(*link, key.key);
  REQUIRE(eventually([&] { return gate.started == 1; }));
  link->submit(0);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  CHECK(gate.started == 1);
  gate.isOpen = true;
  CHECK(eventually([&] { return gate.started == 2; }));
}

TEST_CASE_FIXTURE(GatedVault, "what a daemon calls itself and its device stays text") {
  gate.shownName = kOddText;
  for (const auto& [command, shown] : {std::pair("status", R"(odd\x1b[2J\xc2\x9bJ\x7f\xff)"),
                                       std::pair("metrics", R"(odd\x1b[2J\xc2\x9bJ\x7f\xff)"),
                                       std::pair("status --json", R"(odd\u001b[2J\u009bJ\u007f\ufffd)")}) {
    const Outcome outcome = must(fmt::format("pixelcrypt-vault {}", command));
    CHECK_MESSAGE((outcome.says(shown) && isPlainText(outcome.output)), outcome.output);
  }
}

TEST_CASE_FIXTURE(GatedVault, "the watchdog is held while there is a shielded process") {
  std::array links = {rawLink(), rawLink()};
  CHECK(!gate.isWatchdogHeld);
  for (const auto& link : links) {
    link->slot(0).request = {Operation::Enrol};
    link->submit(0);
    REQUIRE(answerOf(*link, 0) == PXC_OK);
    CHECK(gate.isWatchdogHeld);
  }
  links[0].reset();
  REQUIRE(eventually([&] { return served.status().shielded == 1; }));
  CHECK(gate.isWatchdogHeld);
  links[1].reset();
  CHECK(eventually([&] { return !gate.isWatchdogHeld; }));
}

TEST_CASE_FIXTURE(GatedVault, "a connector takes only its sender's own pair of sockets") {
  const auto connected = [&](const std::string& address) {
    File made = vault::newSocket();
    REQUIRE(vault::connectTo(made, address) == 0);
    return made;
  };
  const auto honest = vault::openConnector({socket()});
  const vault::Address hidden{path("no-such-socket")};
  for (int round = 0; round < 2; ++round) {
    const auto link = vault::dial(hidden, false, vault::Clock::now() + std::chrono::minutes(1), honest.get());
    askForSignature(*link, key.key);
    CHECK(answerOf(*link, 0) == PXC_OK);
  }

  const RunningVault other;
  const File withAnothersIdentity = connected(other.socket());
  const File noSocket = File::open(path("key"), O_RDONLY, "a file");
  for (const File* offered : {&withAnothersIdentity, &noSocket}) {
    const auto connector = vault::openConnector({socket()});
    REQUIRE(sendWithDescriptor(connector->descriptor(), vault::kConnectRequest, offered->descriptor()));
    CHECK(eventually([&] { return !connector->isOpen(); }));
  }
  CHECK(honest->isOpen());
}

TEST_CASE_FIXTURE(GatedVault, "whoever inherits a connector cannot greet on it as its maker") {
  const auto connector = vault::openConnector({socket()});
  const int inherited = connector->descriptor();
  const Bytes hello = encode(vault::Hello{});
  REQUIRE(send(inherited, hello.data(), hello.size(), MSG_NOSIGNAL) == std::ssize(hello));
  Bytes answer(vault::kMaxGreetingSize);
  ssize_t size = 0;
  REQUIRE(eventually([&] { return (size = recv(inherited, answer.data(), answer.size(), 0)) > 0; }));
  answer.resize(size);
  CHECK(vault::decodeWelcome(answer).status == PXC_ERROR_FORMAT);
  CHECK(eventually([&] { return !connector->isOpen(); }));
}

TEST_CASE_FIXTURE(GatedVault, "an idle daemon notices a lost device") {
  gate.isLost = true;
  CHECK(eventually([&] { return !has("vault.sock"); }));
  CHECK(statusOf([&] { served.checkServing(); }) == PXC_ERROR_DEVICE);
}

TEST_CASE_FIXTURE(GatedVault, "a job outlasts its key, whose id the next of that name does not get") {
  const VaultHandle client = connect();
  gate.isOpen = false;
  auto call = signLater(client.get(), 1);
  CHECK(eventually([&] { return gate.started == 1; }));
  must("pixelcrypt-vault delete --name ec");
  CHECK(generate("p256", "ec") != key.key);
  gate.isOpen = true;
  CHECK(call.get());
  CHECK(MessageBatch({key.key}, 1).sign(client.get(), kEcdsaSha256) == PXC_ERROR_NO_SUCH_KEY);
}

TEST_CASE_FIXTURE(GatedVault, "a client that scribbles on its ring harms nobody else") {
  const pxc_vault_key aes = generate("aes-128", "aes");
  const VaultHandle bystander = connect();
  auto honest = signLater(bystander.get(), 5000);
  const auto link = rawLink();
  for (uint32_t round = 0; round < 20000; ++round) {
    const Bytes noise = randomBytes(8, round);
    vault::RingSlot& slot = link->slot(noise[0] % 4);
    const bool signs = noise[1] % 2 == 0;
    slot.request = {signs ? Operation::SignEcdsa : Operation::EncryptCbc, 1U + noise[2] % 4,
                    signs ? 16U : 0U};
    slot.parameters[3] = PXC_VAULT_ECDSA_DER;
    const uint32_t size = uint32_t{noise[3]} << (noise[4] % 8 == 0 ? noise[5] % 25 : signs ? 0 : 4);
    slot.entries[noise[6] % 4] = {signs ? key.key : aes, size, size};
    link->submit(noise[0] % 4);
    if (noise[7] < 32) slot.request = {static_cast<Operation>(noise[7]), size, size};
    if (noise[7] % 4 == 0) std::this_thread::sleep_for(std::chrono::microseconds(1));
  }
  CHECK(honest.get());
  CHECK(signsCorrectly(bystander.get(), key));
  served.checkServing();

  link->slot(9).request = {static_cast<Operation>(200)};
  link->submit(9);
  CHECK(answerOf(*link, 9) == PXC_ERROR_UNSUPPORTED);
}

TEST_CASE_FIXTURE(GatedVault, "OAEP plaintext stays neither in the ring nor in the engine's slots") {
  generate("rsa-2048", "rsa");
  const pxc_vault_oaep oaep{sizeof oaep, PXC_VAULT_SHA256};
  const Bytes plaintext = randomBytes(48, 5);
  MessageBatch batch;
  batch.add(find("rsa").key, PublicHalf(find("rsa")).encrypt(oaep, plaintext));
  const VaultHandle client = connect();
  REQUIRE(pxc_vault_decrypt(client.get(), &oaep, batch.data(), 1) == PXC_OK);
  REQUIRE(batch.output(0) == plaintext);
  CHECK(!slotsHold(plaintext));
  Needles needles;
  needles.add("plaintext", plaintext);
  CHECK(scan(getpid(), needles, "pixelcrypt-vault-ring").empty());
}

TEST_CASE_FIXTURE(GatedVault, "CBC plaintext leaves the engine's slots once the daemon is idle") {
  const pxc_vault_key aes = generate("aes-128", "aes");
  const VaultHandle client = connect();
  MessageBatch batch;
  batch.add(aes, randomBytes(4 * kKiB, 1), 4 * kKiB);
  MessageBatch shorter({aes}, 1);
  REQUIRE(pxc_vault_decrypt_cbc(client.get(), batch.data(), 1) == PXC_OK);
  REQUIRE(pxc_vault_decrypt_cbc(client.get(), shorter.data(), 1) == PXC_OK);
  const Bytes plaintext = batch.output(0);
  CHECK(eventually([&] { return !slotsHold(ByteView(plaintext).last(32)); }));
}

TEST_CASE_FIXTURE(GatedVault, "a user's connections are limited, and come back") {
  REQUIRE(eventually([&] { return must("pixelcrypt-vault status").says("connections  1\n"); }));
  std::vector<std::shared_ptr<vault::Link>> links;
  const auto openAnother = [&] { return statusOf([&] { links.push_back(rawLink()); }); };
  while (links.size() < vault::kMaxConnectionsPerUser)
    REQUIRE(eventually([&] { return openAnother() == PXC_OK; }));
  CHECK(openAnother() == PXC_ERROR_LIMIT);
  links.pop_back();
  CHECK(eventually([&] { return openAnother() == PXC_OK; }));
}

TEST_CASE_FIXTURE(GatedVault, "the greetings keep their bytes, and settle the version") {
  const auto welcomeTo = [&](std::string_view hello) {
    const File socket = vault::newSocket();
    REQUIRE(vault::connectTo(socket, this->socket()) == 0);
    REQUIRE(send(socket.descriptor(), hex(hello).data(), hello.size() / 2, MSG_NOSIGNAL) > 0);
    Bytes welcome(64);
    ssize_t size = -1;
    REQUIRE(eventually(
        [&] { return (size = recv(socket.descriptor(), welcome.data(), welcome.size(), 0)) >= 0; }));
    return toHex(ByteView(welcome).first(size));
  };
  CHECK(toHex(encode(vault::Hello{})) == "5058435600010001");
  CHECK(welcomeTo("5058435600010001") == "505843560001000000040040000404000400");
  CHECK(welcomeTo("5058435600010003ffff") == welcomeTo("5058435600010001"));
  CHECK(welcomeTo("5058435600020003").starts_with("505843560001003d"));
  CHECK(welcomeTo("474554202f0d0a").starts_with("505843560001003c"));
}

TEST_CASE("the parser takes each request, and refuses each truncation of its parameters") {
  const std::vector<vault::Entry> entry = {{1, 32, 32}};
  for (const auto& [operation, parameters] :
       {std::pair(Operation::SignRsa, "000000020000000300000000ffffffff"),
        std::pair(Operation::SignEcdsa, "00000003000000030000000000000000"),
        std::pair(Operation::DecryptOaep, "0000000300000001"), std::pair(Operation::EncryptCbc, ""),
        std::pair(Operation::DecryptPkcs1, ""), std::pair(Operation::Find, "026162"),
        std::pair(Operation::Delete, "03372f61"),
        std::pair(Operation::Import, "01610400000001000000000002abcd"), std::pair(Operation::Stop, "01"),
        std::pair(Operation::Generate, "01610100000080"), std::pair(Operation::Grant, "016102000003e8")}) {
    const auto number = static_cast<uint32_t>(operation);
    INFO(number);
    const Bytes whole = requestBytes(operation, 1, hex(parameters), entry);
    CHECK(fuzzVaultRequest(whole));
    for (Bytes cut = hex(parameters); !cut.empty();) {
      cut.pop_back();
      CHECK(!fuzzVaultRequest(requestBytes(operation, 1, cut, entry)));
    }
    for (size_t bit = 0; bit < 8 * whole.size(); ++bit) {
      Bytes flipped = whole;
      flipped[bit / 8] ^= static_cast<uint8_t>(1 << bit % 8);
      fuzzVaultRequest(flipped);
    }
  }
  const vault::Entry longest{1, 16 + PXC_VAULT_MAX_CBC_SIZE, 16 + PXC_VAULT_MAX_CBC_SIZE};
  CHECK(fuzzVaultRequest(requestBytes(Operation::DecryptCbc, 1, {}, {longest})));
  CHECK(!fuzzVaultRequest(requestBytes(Operation::DecryptCbc, 2, {}, {longest, longest})));
  CHECK(
      !fuzzVaultRequest(requestBytes(Operation::DecryptCbc, 1, {}, {{1, UINT32_MAX - 15, UINT32_MAX - 15}})));
  CHECK(!fuzzVaultRequest(requestBytes(Operation::DecryptOaep, 65, hex("0000000300000001"))));
}

TEST_SUITE_END();

}  // namespace pxc::test
