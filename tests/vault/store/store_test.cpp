#include <fcntl.h>

#include <csignal>
#include <thread>

#include "base/host_crypto.h"
#include "tests/fuzz/store_harness.h"
#include "tests/support/memory_scan.h"
#include "tests/vault/store/support.h"
#include "vault/algorithms/name.h"
#include "vault/algorithms/rsa.h"
#include "vault/engine/software/engine.h"
#include "vault/engine/software/wrapping.h"
#include "vault/store/layout.h"

namespace pxc::test {
namespace {

using namespace vault;

// A sandbox in which "store" is a copy of the stored one.
struct StoredCopy : Sandbox {
  StoredCopy() {
    copy_file(dataFile("stored/version-1.vault"), store);
    copy_file(dataFile("stored/version-1.vault-passphrase"), path("passphrase"));
    const Bytes line = read("passphrase");
    passphrase.assign(line.begin(), line.end() - 1);
    original = read("store");
  }

  const std::string store = path("store");
  std::string passphrase;
  Bytes original;
};

Bytes withChecksumRepaired(ByteView file) { return joinStore({file.first(file.size() - sizeof(Digest))}); }

Bytes materialOf(const OpenStore& open, const KeyRecord& record) {
  const std::optional<Secret> material = unwrapKey(open.masterKey.view(), record.wrapped);
  return material ? Bytes(material->view().begin(), material->view().end()) : Bytes();
}

TEST_SUITE("vault/store/store") {
  TEST_CASE("a store of version 1 opens, and its records are written as they were") {
    const StoredCopy copy;
    const OpenStore open(copy.store, copy.passphrase);
    REQUIRE(open.records.size() == 3);
    const KeyRecord& aes = open.records[0];
    const KeyRecord& p256 = open.records[1];
    const KeyRecord& rsa = open.records[2];
    CHECK((aes.name == "disk" && aes.type == PXC_VAULT_AES && aes.uses() == (kUseEncrypt | kUseDecrypt)));
    CHECK(materialOf(open, aes) == hex("000102030405060708090a0b0c0d0e0f"));
    CHECK((p256.name == "ssh" && p256.type == PXC_VAULT_P256 && p256.uses() == kUseSign));
    CHECK(toHex(materialOf(open, p256)) ==
          "1ce659e9aec05afe273668c73642476313deed1a1ade7b94e0951c63119201f9");
    CHECK((rsa.name == "www.example.org" && rsa.type == PXC_VAULT_RSA && rsa.id() == 0xd5eb381bc75dc238));
    CHECK((rsa.owner == 1000 && rsa.created == 1700000000));
    CHECK((rsa.users == std::vector<uint32_t>{33, 65534} && rsa.groups == std::vector<uint32_t>{100}));
    CHECK(publicKeyOf(rsaKeyOf(materialOf(open, rsa), 65537).get()) == rsa.publicKey);
    CHECK(fuzzVaultStore(copy.original));
  }

  TEST_CASE_FIXTURE(Sandbox, "a new store is empty, has its own master key, and keeps what is saved") {
    createStore(path("store"), fixedPassphrase(kStorePassphrase));
    const ScryptCost cost = costOf(read("store"));
    CHECK((cost.logN == 17 && cost.r == 8 && cost.p == 1));
    createStore(path("other"), fixedPassphrase(kStorePassphrase), kCheapScrypt);
    {
      OpenStore open(path("store"));
      CHECK(open.records.empty());
      CHECK_FALSE(std::ranges::equal(open.masterKey.view(), OpenStore(path("other")).masterKey.view()));
      open.records = {open.aesRecord("b", randomBytes(32, 1)), open.aesRecord("a", randomBytes(24, 2))};
      open.save();
      CHECK(open.store.load(open.job).records.size() == 2);
    }
    const OpenStore open(path("store"));
    REQUIRE(open.records.size() == 2);
    CHECK((open.records[0].name == "a" && materialOf(open, open.records[0]) == randomBytes(24, 2)));
    CHECK((open.records[1].name == "b" && materialOf(open, open.records[1]) == randomBytes(32, 1)));
    checkRefusal([&] { createStore(path("third"), fixedPassphrase(""), kCheapScrypt); }, PXC_ERROR_ARGUMENT,
                 "empty");
    CHECK_FALSE(has("third"));
  }

  TEST_CASE("a wrong passphrase is told from damage, and a source's error comes through") {
    const StoredCopy copy;
    const Store store(copy.store);
    for (const char* wrong : {"", "guess"})
      checkRefusal([&] { store.unlock(fixedPassphrase(wrong)); }, PXC_ERROR_WRONG_KEY, "passphrase is wrong");
    checkRefusal([&] { store.unlock([]() -> Secret { fail(PXC_ERROR_IO, "no terminal"); }); }, PXC_ERROR_IO,
                 "no terminal");
    checkRefusal([&] { store.unlock([] { return Secret(raise(SIGKILL)); }); }, PXC_ERROR_INTERNAL,
                 "signal 9");
    CHECK(store.unlock(fixedPassphrase(copy.passphrase)).view().size() == kMasterKeySize);
  }

  TEST_CASE("a new passphrase brings a new master key, and the keys keep their ids") {
    const StoredCopy copy;
    checkRefusal([&] { changeOnHost(copy.store, fixedPassphrase("guess"), neverAsked); }, PXC_ERROR_WRONG_KEY,
                 "wrong");
    CHECK(copy.read("store") == copy.original);
    changeOnHost(copy.store, fixedPassphrase(copy.passphrase), fixedPassphrase("next"));
    checkRefusal([&] { OpenStore(copy.store, copy.passphrase); }, PXC_ERROR_WRONG_KEY, "wrong");

    copy.write("earlier", copy.original);
    const OpenStore earlier(copy.path("earlier"), copy.passphrase);
    const OpenStore later(copy.store, "next");
    REQUIRE(later.records.size() == 3);
    for (size_t i = 0; i < 3; ++i) {
      KeyRecord record = later.records[i];
      CHECK(record.id() == earlier.records[i].id());
      CHECK(materialOf(later, record) == materialOf(earlier, earlier.records[i]));
      CHECK(materialOf(earlier, record).empty());
      record.wrapped = earlier.records[i].wrapped;
      CHECK(encodeBody({{&record}}) == encodeBody({{&earlier.records[i]}}));
    }
  }

  TEST_CASE("a change of passphrase that cannot rewrap, or meets a forgery, leaves the store as it was") {
    const StoredCopy copy;
    const auto withoutNextKey = [](const VaultKeys& keys) { return startSoftwareEngine({keys.master}); };
    checkRefusal(
        [&] { changePassphrase(copy.store, fixedPassphrase(copy.passphrase), neverAsked, withoutNextKey); },
        PXC_ERROR_DEVICE, "failed to rewrap key 'disk'");
    CHECK(copy.read("store") == copy.original);

    const StoreParts parts = splitStore(copy.original);
    StoreContents contents = parseBody(parts.body);
    contents.records[2].users.push_back(7);
    copy.write("store", joinStore({parts.header, encodeBody(addressesOf(contents)), parts.seal}));
    checkRefusal([&] { changeOnHost(copy.store, fixedPassphrase(copy.passphrase), neverAsked); },
                 PXC_ERROR_AUTHENTICATION, "changed");
  }

  TEST_CASE_FIXTURE(Sandbox, "a change of passphrase that is killed leaves every key under one of the two") {
    const std::string store = path("store");
    createStore(store, fixedPassphrase("a"), kCheapScrypt);
    constexpr size_t kKeys = 300;
    {
      OpenStore open(store, "a");
      for (size_t i = 0; i < kKeys; ++i)
        open.records.push_back(open.aesRecord(fmt::format("{:03}", i), randomBytes(16, i)));
      open.save();
    }
    std::array<const char*, 2> passphrases = {"a", "b"};
    std::set<Bytes> headers;
    for (int round = 0; round < 30 || headers.size() < 3; ++round) {
      {
        const StoppedChild changer([&] {
          static_cast<void>(raise(SIGSTOP));
          for (size_t turn = 0;; ++turn)
            changeOnHost(store, fixedPassphrase(passphrases[turn % 2]),
                         fixedPassphrase(passphrases[1 - turn % 2]));
        });
        kill(changer.id(), SIGCONT);
        std::this_thread::sleep_for(std::chrono::microseconds(2300 * round));
      }
      if (statusOf([&] { OpenStore(store, passphrases[0]); }) == PXC_ERROR_WRONG_KEY)
        std::swap(passphrases[0], passphrases[1]);
      const OpenStore open(store, passphrases[0]);
      headers.emplace(open.store.header().begin(), open.store.header().end());
      REQUIRE(open.records.size() == kKeys);
      for (size_t i = 0; i < kKeys; ++i) REQUIRE(materialOf(open, open.records[i]) == randomBytes(16, i));
    }
  }

  TEST_CASE("a store of version 2 has its objects, and no damage to them passes") {
    const StoredCopy copy;
    const Bytes stored = copy.read(absolute(dataFile("stored/version-2.vault")));
    copy.write("store", stored);
    OpenStore open(copy.store, copy.passphrase);
    REQUIRE((open.records.size() == 1 && open.objects.size() == 3));
    CHECK((open.records[0].name == "web" && open.records[0].isLocal));
    for (const StoredObject& object : open.objects) CHECK(object.key == open.records[0].id());
    const auto certificate = std::ranges::find(open.objects, ObjectKind::Certificate, &StoredObject::kind);
    REQUIRE(certificate != open.objects.end());
    copy.write("certificate", certificate->value);
    CHECK(copy.must("openssl x509 -inform DER -in certificate -noout -subject").says("example.org"));
    CHECK(fuzzVaultStore(stored));
    for (size_t at = kStoreHeaderSize; at < stored.size() - sizeof(Digest); ++at) {
      Bytes changed = stored;
      changed[at] ^= 1 << at % 8;
      CHECK_NOTHROW(fuzzVaultStore(changed));
      copy.write("changed", withChecksumRepaired(changed));
      CHECK(statusOf([&] { Store(copy.path("changed")).load(open.job); }) == PXC_ERROR_AUTHENTICATION);
    }
    open.objects.clear();
    open.records[0].isLocal = false;
    open.save();
    CHECK(copy.read("store")[9] == 1);
  }

  TEST_CASE("every truncation and every changed byte is damage") {
    const StoredCopy copy;
    for (size_t at = 0; at < copy.original.size(); ++at) {
      INFO(at);
      const ByteView start = ByteView(copy.original).first(at);
      copy.write("store", start);
      CHECK(statusOf([&] { Store{copy.store}; }) == PXC_ERROR_FORMAT);
      CHECK_FALSE(fuzzVaultStore(start));
      Bytes changed = copy.original;
      changed[at] ^= 0x40;
      copy.write("store", changed);
      CHECK(statusOf([&] { Store{copy.store}; }) ==
            (at == 8 || at == 9 ? PXC_ERROR_VERSION : PXC_ERROR_FORMAT));
      CHECK_NOTHROW(fuzzVaultStore(changed));
    }
  }

  TEST_CASE("a repaired checksum hides no changed byte") {
    const StoredCopy copy;
    const std::unique_ptr<VaultEngine> engine = OpenStore(copy.store, copy.passphrase).engine;
    for (size_t at = 10; at < copy.original.size() - sizeof(Digest); ++at) {
      INFO(at);
      Bytes changed = copy.original;
      changed[at] ^= 2;
      copy.write("store", withChecksumRepaired(changed));
      const Store store(copy.store);
      if (at < kStoreHeaderSize) {
        CHECK(statusOf([&] { store.unlock(fixedPassphrase(copy.passphrase)); }) == PXC_ERROR_WRONG_KEY);
      } else {
        CHECK(statusOf([&] { store.load(sealJobOn(*engine, 0)); }) == PXC_ERROR_AUTHENTICATION);
      }
    }
  }

  TEST_CASE("records cannot be edited, and a key cannot take another name, type or use") {
    const StoredCopy copy;
    const auto rename = [](KeyRecord& record, const std::string& name, pxc_vault_key_type type) {
      record.name = name;
      record.type = type;
      record.wrapped.binding = withLabel(record.wrapped.binding, name, type);
    };
    using Records = std::vector<KeyRecord>;
    // Each edit comes with whether the last key's own tag must catch it too.
    const std::vector<std::pair<std::function<void(Records&)>, bool>> edits = {
        {[](Records& records) { records[2].owner = 0; }, false},
        {[](Records& records) { records[2].users.push_back(7); }, false},
        {[](Records& records) { std::swap(records[2].users, records[2].groups); }, false},
        {[](Records& records) { records.erase(records.begin()); }, false},
        {[](Records& records) { records[2].wrapped.binding.uses = kUseSign; }, true},
        {[&](Records& records) { rename(records[2], records[2].name, PXC_VAULT_RSA_PSS); }, true},
        {[&](Records& records) {
           rename(records[1], "www.example.org", PXC_VAULT_P256);
           rename(records[2], "ssh", PXC_VAULT_RSA);
         },
         true}};
    for (const auto& [edit, breaksTag] : edits) {
      copy.write("store", copy.original);
      const StoreParts parts = splitStore(copy.original);
      {
        OpenStore open(copy.store, copy.passphrase);
        edit(open.records);
        CHECK(materialOf(open, open.records.back()).empty() == breaksTag);
        copy.write("store", joinStore({parts.header, encodeBody(addressesOf(open)), parts.seal}));
      }
      checkRefusal([&] { OpenStore(copy.store, copy.passphrase); }, PXC_ERROR_AUTHENTICATION, "changed");
    }
  }

  TEST_CASE("a later version, and a cost past the bounds, are refused before any passphrase") {
    const StoredCopy copy;
    const auto checkWith = [&](size_t at, const Bytes& bytes, pxc_status status, std::string_view words) {
      Bytes changed = copy.original;
      std::ranges::copy(bytes, &changed[at]);
      copy.write("store", withChecksumRepaired(changed));
      checkRefusal([&] { Store{copy.store}; }, status, words);
    };
    checkWith(9, {3}, PXC_ERROR_VERSION, "version 3");
    for (const Bytes& cost :
         {Bytes{0, 8, 1}, {21, 8, 1}, {255, 255, 1}, {16, 1, 1}, {4, 0, 1}, {4, 8, 0}, {4, 8, 17}}) {
      checkWith(10, cost, PXC_ERROR_FORMAT, "scrypt cost");
    }
  }

  TEST_CASE("what could not be read back is not saved") {
    const StoredCopy copy;
    OpenStore open(copy.store, copy.passphrase);
    const KeyRecord good = open.aesRecord("new", Bytes(16));
    const auto checkSave = [&](const std::function<void(KeyRecord&)>& spoil, pxc_status status,
                               std::string_view words) {
      open.records = {good, open.aesRecord("other", Bytes(16))};
      spoil(open.records[1]);
      checkRefusal([&] { open.save(); }, status, words);
      CHECK(copy.read("store") == copy.original);
    };
    checkSave([&](KeyRecord& record) { record = good; }, PXC_ERROR_EXISTS, "'new'");
    checkSave([](KeyRecord& record) { record.name = "renamed"; }, PXC_ERROR_ARGUMENT, "not wrapped for");
    checkSave([](KeyRecord& record) { record.name = "-"; }, PXC_ERROR_ARGUMENT, "name");
    checkSave([](KeyRecord& record) { record.groups.resize(kMaxGrants + 1); }, PXC_ERROR_LIMIT, "64 groups");
  }

  TEST_CASE("the largest store opens, and takes no more keys") {
    const StoredCopy copy;
    {
      OpenStore open(copy.store, copy.passphrase);
      KeyRecord record = open.records[2];
      record.users.resize(kMaxGrants);
      record.groups.resize(kMaxGrants);
      record.publicKey.resize(PXC_VAULT_MAX_PUBLIC_KEY);
      record.wrapped.binding.size = kMaxMaterial;
      open.records.clear();
      for (size_t count = 0; count <= kMaxKeys; ++count) {
        record.name = fmt::format("{:064}", count);
        record.wrapped.binding = withLabel(record.wrapped.binding, record.name, record.type);
        open.records.push_back(record);
      }
      checkRefusal([&] { open.save(); }, PXC_ERROR_LIMIT, "8000 keys");
      open.records.pop_back();
      open.save();
    }
    CHECK(OpenStore(copy.store, copy.passphrase).records.size() == kMaxKeys);
  }

  TEST_CASE_FIXTURE(Sandbox, "unlocking leaves nothing in memory but the master key that it returns" *
                                 doctest::test_suite("vault/store/store:scan")) {
    must("head -c 32 /dev/urandom >passphrase");
    const auto fromFile = [&] {
      Secret passphrase(32);
      File::open(path("passphrase"), O_RDONLY, "the passphrase").read(passphrase.bytes());
      return passphrase;
    };
    // This runs in a child, since the two children below would inherit whatever it left here.
    const StoppedChild creator([&] { createStore(path("store"), fromFile, kCheapScrypt); });
    std::optional<Secret> kept;
    const StoppedChild holder([&] { kept = Store(path("store")).unlock(fromFile); });
    const StoppedChild dropper([&] { Store(path("store")).unlock(fromFile); });

    const Bytes file = read("store");
    const Secret passphrase = fromFile();
    Bytes stretched(32);
    REQUIRE(EVP_PBE_scrypt(reinterpret_cast<const char*>(passphrase.view().data()), 32, &file[13], 32, 16, 8,
                           1, 0, stretched.data(), 32) == 1);
    Needles needles;
    needles.addKey("passphrase", passphrase.view());
    needles.addKey("stretched passphrase", stretched);
    needles.addKey("master key", masterKeyOf(file, passphrase.view()).view());
    CHECK(scan(holder.id(), needles) == Findings{"master key"});
    CHECK(scan(dropper.id(), needles).empty());
  }
}

}  // namespace
}  // namespace pxc::test
