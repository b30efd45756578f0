#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

// The key, the counter and the first block are from NIST SP 800-38A, F.5.1.
constexpr const char* kNistKey = "2b7e151628aed2a6abf7158809cf4f3c";

struct LoadingKeys : Sandbox {
  LoadingKeys() { write("keys", viewOf(fmt::format("{}:{}\n{}:{}\n", kKeyId, kKey, kSecondId, kNistKey))); }

  KeyHandle load(const std::string& name, ByteView id = {}, const char* cipher = "aes-128-ctr") const {
    return create<KeyHandle>(pxc_key_load, engine(), cipher, path(name).c_str(), id.data(), id.size());
  }

  static bool isNistKey(const KeyHandle& key) {
    const Bytes iv = hex("f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff");
    Bytes block = hex("6bc1bee22e409f96e93d7e117393172a");
    auto message = sized<pxc_message>();
    message.key = key.get();
    message.iv = iv.data();
    message.iv_size = iv.size();
    message.input = message.output = hostMemory(block);
    checkStatus(pxc_encrypt(engine(), &message, 1, nullptr));
    return block == hex("874d6191b620e3261bef6864990db6ce");
  }

  static constexpr const char* kSecondId = "0102030405060708090a0b0c0d0e0f00";
};

}  // namespace

TEST_SUITE_BEGIN("api/key_load");

TEST_CASE_FIXTURE(LoadingKeys, "a key is loaded by its id, or else the first") {
  CHECK(isNistKey(load("keys", hex(kSecondId))));
  CHECK(!isNistKey(load("keys")));
  write("bare", viewOf(kNistKey));
  CHECK(isNistKey(load("bare")));
}

TEST_CASE_FIXTURE(LoadingKeys, "each failure has its own status, and no message holds a key") {
  CHECK(statusOf([&] { load("absent"); }) == PXC_ERROR_IO);
  CHECK(statusOf([&] { load("keys", hex("0102")); }) == PXC_ERROR_WRONG_KEY);
  CHECK(statusOf([&] { load("keys", {}, "aes-256-ctr"); }) == PXC_ERROR_KEY_SIZE);
  write("garbled", viewOf(fmt::format("{}zz\n", kNistKey)));
  CHECK(statusOf([&] { load("garbled"); }) == PXC_ERROR_WRONG_KEY);
  CHECK(std::string(pxc_error_message()).find(kNistKey) == std::string::npos);
  pxc_key* key = nullptr;
  CHECK(pxc_key_load(engine(), nullptr, nullptr, nullptr, 0, &key) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_key_load(engine(), nullptr, path("keys").c_str(), nullptr, 16, &key) == PXC_ERROR_ARGUMENT);
}

TEST_SUITE_END();

}  // namespace pxc::test
