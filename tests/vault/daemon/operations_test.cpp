#include <set>

#include "tests/vault/daemon/messages.h"

namespace pxc::test {
namespace {

using Names = std::vector<std::string>;

const Names kRsaNames = {"rsa2048", "rsa1024", "rsa1031", "rsa3072", "rsa4096"};

Bytes aesKeyOf(size_t bits) { return randomBytes(bits / 8, bits); }

// One daemon serves the whole suite, as each start costs a GPU seconds.
struct VaultWithEveryKey : RunningVault {
  VaultWithEveryKey() {
    need({"openssl"});
    for (const char* bits : {"1024", "1031", "3072", "4096"}) {
      must(fmt::format("openssl genrsa -out rsa.pem {}", bits));
      import("rsa.pem", fmt::format("rsa{}", bits));
    }
    for (const size_t bits : {128, 192, 256}) {
      write("aes.key", viewOf(toHex(aesKeyOf(bits))));
      import("--aes aes.key", fmt::format("aes{}", bits));
    }
    must(
        "openssl ecparam -name prime256v1 -genkey -out ec.pem && openssl genpkey -algorithm rsa-pss -out "
        "pss.pem");
    import("ec.pem", "imported");
    import("pss.pem", "pss");
    generate("rsa-2048", "rsa2048");
    generate("p256", "generated");
    generate("aes-256", "secret");
  }

  const VaultHandle client = connect();
};

VaultWithEveryKey& everyKey() {
  static VaultWithEveryKey shared;
  return shared;
}

// Returns how many of the signatures start with a zero, or are short.
size_t signAndVerify(const Names& names, const pxc_vault_signing& signing, size_t count,
                     size_t digestSize = 32) {
  std::vector<pxc_vault_key> keys;
  std::vector<PublicHalf> halves;
  for (const std::string& name : names) {
    const pxc_vault_key_info info = everyKey().find(name);
    keys.push_back(info.key);
    halves.emplace_back(info);
  }
  MessageBatch batch(keys, count, digestSize);
  REQUIRE_MESSAGE(batch.sign(everyKey().client.get(), signing) == PXC_OK,
                  std::string(pxc_vault_error_message()));
  size_t leadingZeros = 0;
  for (size_t i = 0; i < count; ++i) {
    const Bytes signature = batch.output(i);
    INFO(names[i % names.size()], ", message ", i);
    REQUIRE(halves[i % names.size()].verifies(signing, batch.input(i), signature));
    if (signature[0] == 0 || (signing.scheme == PXC_VAULT_ECDSA_DER && signature.size() < 70)) ++leadingZeros;
  }
  CHECK(!halves[0].verifies(signing, randomBytes(digestSize, 0), batch.output(0)));
  return leadingZeros;
}

Bytes cbcByOpenSsl(size_t bits, ByteView iv, Bytes text) {
  if (!text.empty()) reference::Encryptor(fmt::format("aes-{}-cbc", bits), aesKeyOf(bits), iv).update(text);
  return text;
}

void checkCbcBothWays(const std::vector<size_t>& sizes) {
  std::vector<pxc_vault_key> keys;
  for (const char* name : {"aes128", "aes192", "aes256"}) keys.push_back(everyKey().find(name).key);
  MessageBatch clear;
  MessageBatch encrypted;
  for (size_t i = 0; i < sizes.size(); ++i) {
    clear.add(keys[i % 3], randomBytes(sizes[i], i), sizes[i] + i % 2);
    encrypted.add(keys[i % 3], cbcByOpenSsl(128 + 64 * (i % 3), MessageBatch::firstIv(i), clear.input(i)),
                  sizes[i]);
  }
  REQUIRE(pxc_vault_encrypt_cbc(everyKey().client.get(), clear.data(), clear.size()) == PXC_OK);
  REQUIRE(pxc_vault_decrypt_cbc(everyKey().client.get(), encrypted.data(), encrypted.size()) == PXC_OK);
  for (size_t i = 0; i < sizes.size(); ++i) {
    const Bytes& ciphertext = encrypted.input(i);
    REQUIRE((clear.output(i) == ciphertext && encrypted.output(i) == clear.input(i)));
    const Bytes nextIv =
        sizes[i] == 0 ? MessageBatch::firstIv(i) : Bytes(ciphertext.end() - 16, ciphertext.end());
    REQUIRE((Bytes(clear[i].iv, clear[i].iv + 16) == nextIv &&
             Bytes(encrypted[i].iv, encrypted[i].iv + 16) == nextIv));
  }
}

}  // namespace

TEST_SUITE_BEGIN("vault/daemon/operations");

TEST_CASE("PKCS#1 signatures verify, with a key for each message and with leading zeros") {
  CHECK(signAndVerify({"rsa2048", "rsa1024"}, kPkcs1Sha256, 4000) > 0);
  signAndVerify(kRsaNames, kPkcs1Sha256, 200);
  for (const auto& [hash, size] :
       {std::pair(PXC_VAULT_NO_HASH, 36), std::pair(PXC_VAULT_SHA1, 20), std::pair(PXC_VAULT_SHA224, 28),
        std::pair(PXC_VAULT_SHA384, 48), std::pair(PXC_VAULT_SHA512, 64)}) {
    signAndVerify(kRsaNames, {sizeof(pxc_vault_signing), PXC_VAULT_RSA_PKCS1, hash}, 10, size);
  }
}

TEST_CASE("PSS signatures verify at each convention for the salt") {
  Names names = kRsaNames;
  names.emplace_back("pss");
  for (const int32_t salt : {PXC_VAULT_SALT_AS_HASH, PXC_VAULT_SALT_LONGEST, 0, 20}) {
    INFO(salt);
    signAndVerify(
        names,
        {sizeof(pxc_vault_signing), PXC_VAULT_RSA_PSS_SIGNATURE, PXC_VAULT_SHA256, PXC_VAULT_NO_HASH, salt},
        60);
    signAndVerify(
        names,
        {sizeof(pxc_vault_signing), PXC_VAULT_RSA_PSS_SIGNATURE, PXC_VAULT_SHA384, PXC_VAULT_SHA1, salt}, 6,
        48);
  }
}

TEST_CASE("ECDSA signatures verify in both encodings, and never repeat") {
  const Names names = {"imported", "generated"};
  CHECK(signAndVerify(names, kEcdsaSha256, 6000) > 0);
  CHECK(signAndVerify(names, {sizeof(pxc_vault_signing), PXC_VAULT_ECDSA_RAW, PXC_VAULT_SHA256}, 4000) > 0);
  for (const size_t size : {1, 20, 33, 64})
    signAndVerify(names, {sizeof(pxc_vault_signing), PXC_VAULT_ECDSA_DER}, 4, size);

  MessageBatch same;
  for (const pxc_vault_key key = everyKey().find("generated").key; same.size() < 2000;)
    same.add(key, Bytes(32));
  REQUIRE(same.sign(everyKey().client.get(), kEcdsaSha256) == PXC_OK);
  std::set<Bytes> signatures;
  for (size_t i = 0; i < same.size(); ++i) signatures.insert(same.output(i));
  CHECK(signatures.size() == same.size());
}

TEST_CASE("OAEP decrypts what OpenSSL encrypted") {
  const Bytes label = randomBytes(1024, 1);
  for (const pxc_vault_oaep& oaep : {pxc_vault_oaep{sizeof(pxc_vault_oaep), PXC_VAULT_SHA1},
                                     pxc_vault_oaep{sizeof(pxc_vault_oaep), PXC_VAULT_SHA256, PXC_VAULT_SHA1,
                                                    label.data(), label.size()}}) {
    MessageBatch batch;
    std::vector<Bytes> plaintexts;
    for (const std::string& name : kRsaNames) {
      const pxc_vault_key_info key = everyKey().find(name);
      const size_t longest = divideUp(key.bits, 8) - 2 - (oaep.hash == PXC_VAULT_SHA1 ? 40 : 64);
      for (const size_t size : {size_t{0}, size_t{1}, size_t{32}, longest})
        batch.add(key.key,
                  PublicHalf(key).encrypt(oaep, plaintexts.emplace_back(randomBytes(size, batch.size()))),
                  size);
    }
    REQUIRE(pxc_vault_decrypt(everyKey().client.get(), &oaep, batch.data(), batch.size()) == PXC_OK);
    for (size_t i = 0; i < batch.size(); ++i) CHECK(batch.output(i) == plaintexts[i]);
  }
}

TEST_CASE("every wrong OAEP ciphertext fails alike") {
  const pxc_vault_key_info key = everyKey().find("rsa2048");
  const pxc_vault_oaep oaep{sizeof oaep, PXC_VAULT_SHA256};
  const Bytes text(16, 7);
  Bytes flipped = PublicHalf(key).encrypt(oaep, text);
  flipped[100] ^= 1;
  std::set<std::string> reasons;
  for (const Bytes& wrong :
       {flipped, PublicHalf(key).encrypt({sizeof oaep, PXC_VAULT_SHA1}, text),
        PublicHalf(key).encrypt({sizeof oaep, PXC_VAULT_SHA256, PXC_VAULT_NO_HASH, text.data(), 3}, text),
        Bytes(256, 0xff), Bytes(256), Bytes(255, 1), Bytes(257, 1), Bytes(600, 1), Bytes()}) {
    MessageBatch batch;
    batch.add(key.key, wrong);
    CHECK(pxc_vault_decrypt(everyKey().client.get(), &oaep, batch.data(), 1) == PXC_ERROR_PADDING);
    CHECK((batch.isUntouched(0) && batch[0].output_size == PXC_VAULT_MAX_SIGNATURE));
    reasons.insert(pxc_vault_error_message());
  }
  CHECK(reasons.size() == 1);
}

TEST_CASE("AES-CBC matches OpenSSL, in place and with a key for each message") {
  checkCbcBothWays({16, 0, 32, 48, 4080, 4096, 16400, PXC_VAULT_MAX_CBC_SIZE, PXC_VAULT_MAX_CBC_SIZE, 16});
  checkCbcBothWays(std::vector<size_t>(5000, 16));
  checkCbcBothWays(std::vector<size_t>(3000, 16 * kKiB));
}

TEST_CASE("a generated AES key decrypts, into another buffer, what it encrypted") {
  MessageBatch batch({everyKey().find("secret").key}, 1, 64);
  REQUIRE(pxc_vault_encrypt_cbc(everyKey().client.get(), batch.data(), 1) == PXC_OK);
  CHECK(batch.output(0) != batch.input(0));
  CHECK(batch.output(0) != cbcByOpenSsl(256, MessageBatch::firstIv(0), batch.input(0)));
  Bytes iv = MessageBatch::firstIv(0);
  Bytes back(64);
  pxc_vault_message message{batch[0].key, batch[0].output, 64, back.data(), 64, iv.data()};
  REQUIRE(pxc_vault_decrypt_cbc(everyKey().client.get(), &message, 1) == PXC_OK);
  CHECK(back == batch.input(0));
}

TEST_CASE("a wrong message fails alone, and is left alone") {
  const pxc_vault_key_info rsa = everyKey().find("rsa2048");
  const pxc_vault_key aes = everyKey().find("aes128").key;
  const Bytes digest(32, 1);
  const auto checkStatuses = [](MessageBatch& batch, const std::vector<pxc_status>& expected) {
    for (size_t i = 0; i < batch.size(); ++i) {
      INFO(i);
      CHECK(batch[i].status == expected.at(i));
      CHECK(batch.isUntouched(i) == (expected[i] != PXC_OK));
    }
  };

  MessageBatch signing;
  for (const pxc_vault_key key :
       {rsa.key, rsa.key + 1, aes, everyKey().find("pss").key, everyKey().find("generated").key})
    signing.add(key, digest);
  signing.add(rsa.key, digest, 255);
  signing.add(rsa.key, Bytes(31, 1));
  signing.add(rsa.key, Bytes(513, 1));
  signing.add(rsa.key, digest, 256);
  CHECK(signing.sign(everyKey().client.get(), kPkcs1Sha256) == PXC_ERROR_NO_SUCH_KEY);
  CHECK(std::string(pxc_vault_error_message()).starts_with("there is no such key"));
  checkStatuses(signing, {PXC_OK, PXC_ERROR_NO_SUCH_KEY, PXC_ERROR_DENIED, PXC_ERROR_DENIED, PXC_ERROR_DENIED,
                          PXC_ERROR_LIMIT, PXC_ERROR_ARGUMENT, PXC_ERROR_ARGUMENT, PXC_OK});
  CHECK(PublicHalf(rsa).verifies(kPkcs1Sha256, digest, signing.output(8)));

  MessageBatch blocks;
  blocks.add(aes, Bytes(17));
  blocks.add(aes, digest, 31);
  blocks.add(aes, Bytes(PXC_VAULT_MAX_CBC_SIZE + 16), kMiB);
  blocks.add(aes, digest).iv = nullptr;
  blocks.add(rsa.key, digest);
  blocks.add(aes, digest);
  CHECK(pxc_vault_encrypt_cbc(everyKey().client.get(), blocks.data(), blocks.size()) == PXC_ERROR_LENGTH);
  checkStatuses(blocks, {PXC_ERROR_LENGTH, PXC_ERROR_LIMIT, PXC_ERROR_LIMIT, PXC_ERROR_ARGUMENT,
                         PXC_ERROR_DENIED, PXC_OK});
  CHECK(blocks.output(5) == cbcByOpenSsl(128, MessageBatch::firstIv(5), digest));
}

TEST_CASE("a client and its keys outlast a restart") {
  const pxc_vault_key_info key = everyKey().find("generated");
  REQUIRE(signsCorrectly(everyKey().client.get(), key));
  everyKey().restartDaemon();
  CHECK(signsCorrectly(everyKey().client.get(), key));
  signAndVerify(kRsaNames, kPkcs1Sha256, 5);
  checkCbcBothWays({16, 32, 48});
}

TEST_SUITE_END();

}  // namespace pxc::test
