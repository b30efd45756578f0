// Ed25519, P-384, ECDH, HMAC, GCM and key wrap, through the C API and the daemon.
#include <algorithm>
#include <set>

#include "base/host_crypto.h"
#include "tests/vault/daemon/messages.h"
#include "tests/vault/engine/jobs.h"
#include "tests/vault/engine/oracles.h"

namespace pxc::test {
namespace {

constexpr pxc_vault_signing kEdDsa{sizeof kEdDsa, PXC_VAULT_EDDSA};

// One daemon serves the whole suite, as each start costs a GPU seconds.
struct VaultOfAlgorithms : RunningVault {
  pxc_vault_key importSecret(const char* option, ByteView key, const std::string& name) const {
    write("secret.key", viewOf(toHex(key)));
    return import(fmt::format("{} secret.key", option), name);
  }

  const VaultHandle client = connect();
  const Bytes aesKey = randomBytes(24, 1);
  const pxc_vault_key aes = importSecret("--aes", aesKey, "aes");
};

VaultOfAlgorithms& served() {
  static VaultOfAlgorithms shared;
  shared.need({"openssl"});
  return shared;
}

std::vector<pxc_status> statusesOf(MessageBatch& batch) {
  std::vector<pxc_status> statuses;
  for (size_t i = 0; i < batch.size(); ++i) {
    statuses.push_back(batch[i].status);
    if (batch[i].status != PXC_OK) CHECK_MESSAGE(batch.isUntouched(i), i);
  }
  return statuses;
}

}  // namespace

TEST_SUITE_BEGIN("vault/daemon/algorithms");

TEST_CASE("Ed25519 signs whole messages as OpenSSL does, with an imported key and a generated one") {
  const VaultOfAlgorithms& vault = served();
  vault.must(
      "openssl genpkey -algorithm ed25519 -out ed.pem && openssl pkey -in ed.pem -outform DER | tail -c 32 "
      ">raw");
  const pxc_vault_key key = vault.import("ed.pem", "ed");
  MessageBatch batch;
  for (size_t i = 0; i < 700; ++i) batch.add(key, randomBytes(i == 350 ? PXC_VAULT_MAX_MESSAGE : i, i), 64);
  REQUIRE(batch.sign(vault.client.get(), kEdDsa) == PXC_OK);
  for (size_t i = 0; i < batch.size(); ++i)
    REQUIRE_MESSAGE(batch.output(i) == ed25519ByOpenSsl(vault.read("raw"), batch.input(i)), i);

  MessageBatch mixed;
  mixed.add(vault.generate("ed25519", "new-ed"), hex("616263"));
  mixed.add(key, Bytes(PXC_VAULT_MAX_MESSAGE + 1));
  mixed.add(key, Bytes(5), 63);
  mixed.add(vault.aes, Bytes(5));
  CHECK(mixed.sign(vault.client.get(), kEdDsa) == PXC_ERROR_LIMIT);
  CHECK(statusesOf(mixed) == std::vector{PXC_OK, PXC_ERROR_LIMIT, PXC_ERROR_LIMIT, PXC_ERROR_DENIED});
  vault.write("signature", mixed.output(0));
  vault.must(
      "pixelcrypt-vault public --name new-ed >ed.pub && printf abc >abc && "
      "openssl pkeyutl -verify -pubin -inkey ed.pub -rawin -in abc -sigfile signature");
  CHECK(mixed.sign(vault.client.get(), {sizeof kEdDsa, PXC_VAULT_EDDSA, PXC_VAULT_SHA512}) ==
        PXC_ERROR_ARGUMENT);
}

TEST_CASE("a batch may mix P-256 and P-384, with a digest of any size") {
  const VaultOfAlgorithms& vault = served();
  vault.must("openssl ecparam -name secp384r1 -genkey -out p384.pem");
  const std::vector keys = {vault.import("p384.pem", "p384"), vault.generate("p256", "p256"),
                            vault.generate("p384", "new-p384")};
  const std::array halves = {PublicHalf(vault.find("p384")), PublicHalf(vault.find("p256")),
                             PublicHalf(vault.find("new-p384"))};
  for (const pxc_vault_scheme scheme : {PXC_VAULT_ECDSA_DER, PXC_VAULT_ECDSA_RAW}) {
    for (const size_t size : {1, 32, 47, 48, 64}) {
      const pxc_vault_signing signing{sizeof signing, scheme};
      MessageBatch batch(keys, 30, size);
      REQUIRE(batch.sign(vault.client.get(), signing) == PXC_OK);
      for (size_t i = 0; i < batch.size(); ++i)
        CHECK(halves[i % 3].verifies(signing, batch.input(i), batch.output(i)));
    }
  }
}

TEST_CASE("ECDH on each curve agrees with openssl pkeyutl, and refuses what is no peer") {
  const VaultOfAlgorithms& vault = served();
  for (const auto& [type, making, size] : {std::tuple("p256", "EC -pkeyopt group:P-256", 65),
                                           {"p384", "EC -pkeyopt group:P-384", 97},
                                           {"x25519", "x25519", 32}}) {
    const pxc_vault_key key = vault.generate(type, fmt::format("{}-dh", type));
    const pxc_vault_key_info info = vault.find(fmt::format("{}-dh", type));
    CHECK((info.uses & PXC_VAULT_USE_DERIVE) != 0);
    vault.write("own.der", {info.public_key, info.public_key_size});
    vault.must(
        fmt::format("openssl genpkey -algorithm {} -out peer.pem && openssl pkey -in peer.pem -pubout "
                    "-outform DER | tail -c {} >peer && "
                    "openssl pkeyutl -derive -inkey peer.pem -peerkey own.der -peerform DER -out secret",
                    making, size));
    const Bytes peer = vault.read("peer");
    Bytes weak(peer.size());
    weak[0] = size == 32 ? 0 : 4;
    MessageBatch batch;
    for (const Bytes& input : {peer, weak, Bytes(peer.begin(), peer.end() - 1), Bytes()})
      batch.add(key, input);
    batch.add(key, peer, 31);
    CHECK(pxc_vault_derive(vault.client.get(), batch.data(), batch.size()) == PXC_ERROR_WEAK_KEY);
    CHECK(statusesOf(batch) ==
          std::vector{PXC_OK, PXC_ERROR_WEAK_KEY, PXC_ERROR_ARGUMENT, PXC_ERROR_ARGUMENT, PXC_ERROR_LIMIT});
    CHECK(batch.output(0) == vault.read("secret"));
  }
}

TEST_CASE("MACs are OpenSSL's") {
  const VaultOfAlgorithms& vault = served();
  const Bytes secret = randomBytes(64, 2);
  const pxc_vault_key key = vault.importSecret("--hmac", secret, "mac");
  MessageBatch batch;
  for (size_t i = 0; i < 1200; ++i)
    batch.add(key, randomBytes(i == 9 ? PXC_VAULT_MAX_MESSAGE : i, i), PXC_VAULT_MAC_SIZE);
  batch.add(vault.generate("hmac-sha256", "new-mac"), {});
  REQUIRE(pxc_vault_mac(vault.client.get(), batch.data(), batch.size()) == PXC_OK);
  for (size_t i = 0; i < 1200; ++i)
    REQUIRE_MESSAGE(toHex(batch.output(i)) == toHex(hmacSha256(secret, batch.input(i))), i);
  CHECK((batch.output(1200).size() == 32 && batch.output(1200) != batch.output(0)));
}

TEST_CASE("GCM is OpenSSL's with the caller's nonce or its own, and any change is refused") {
  const VaultOfAlgorithms& vault = served();
  const Bytes header = randomBytes(300, 3);
  MessageBatch sealing;
  std::vector<pxc_vault_bytes> associated;
  for (size_t i = 0; i < 1100; ++i) {
    associated.push_back({header.data(), i % 300});
    const size_t size = i == 7 || i == 8 ? PXC_VAULT_MAX_MESSAGE - i : i;
    pxc_vault_message& message = sealing.add(vault.aes, randomBytes(size, i), size + (i % 2 == 0 ? 28 : 16));
    if (i % 2 == 0) message.iv = nullptr;
  }
  REQUIRE(pxc_vault_encrypt_gcm(vault.client.get(), associated.data(), sealing.data(), sealing.size()) ==
          PXC_OK);
  MessageBatch opening;
  std::set<Bytes> nonces;
  for (size_t i = 0; i < sealing.size(); ++i) {
    Bytes sealed = sealing.output(i);
    const Bytes start = i % 2 == 0 ? sealed : MessageBatch::firstIv(i);
    const Bytes nonce(start.begin(), start.begin() + 12);
    REQUIRE(nonces.insert(nonce).second);
    REQUIRE_MESSAGE(std::ranges::equal(
                        ByteView(sealed).subspan(i % 2 == 0 ? 12 : 0),
                        gcmByOpenSsl(vault.aesKey, nonce, ByteView(header).first(i % 300), sealing.input(i))),
                    i);
    if (i % 11 == 3) sealed[i * 7 % sealed.size()] ^= 1;
    if (i % 11 == 5) sealed.resize(i % 28);
    if (i % 11 == 6) associated[i].size ^= 1;
    pxc_vault_message& message = opening.add(vault.aes, sealed, sealing.input(i).size());
    if (i % 2 == 0) message.iv = nullptr;
  }
  CHECK(pxc_vault_decrypt_gcm(vault.client.get(), associated.data(), opening.data(), opening.size()) ==
        PXC_ERROR_AUTHENTICATION);
  const std::vector<pxc_status> statuses = statusesOf(opening);
  for (size_t i = 0; i < opening.size(); ++i) {
    const bool isChanged = i % 11 == 3 || i % 11 == 5 || i % 11 == 6;
    REQUIRE_MESSAGE(
        (isChanged ? statuses[i] == PXC_ERROR_AUTHENTICATION : opening.output(i) == sealing.input(i)), i);
  }

  MessageBatch refused;
  refused.add(vault.aes, Bytes(PXC_VAULT_MAX_MESSAGE + 1), 2 * kMiB);
  refused.add(vault.aes, Bytes(10), 25);
  refused.add(vault.aes, Bytes(10), 37).iv = nullptr;
  CHECK(pxc_vault_encrypt_gcm(vault.client.get(), nullptr, refused.data(), refused.size()) ==
        PXC_ERROR_LIMIT);
  CHECK(statusesOf(refused) == std::vector(3, PXC_ERROR_LIMIT));
}

TEST_CASE("wrapped keys are OpenSSL's, and a damaged one does not unwrap") {
  const VaultOfAlgorithms& vault = served();
  for (const pxc_vault_wrapping wrapping : {PXC_VAULT_AES_KW, PXC_VAULT_AES_KWP}) {
    const bool pads = wrapping == PXC_VAULT_AES_KWP;
    MessageBatch keys;
    for (size_t i = 0; i <= 40; ++i)
      keys.add(vault.aes, randomBytes(i == 40 ? 4096 : pads ? i + 1 : 16 + 8 * i, i), 4104);
    REQUIRE(pxc_vault_wrap(vault.client.get(), wrapping, keys.data(), keys.size()) == PXC_OK);
    MessageBatch wrapped;
    for (size_t i = 0; i < keys.size(); ++i) {
      Bytes bytes = keys.output(i);
      REQUIRE(bytes == keyWrapByOpenSsl(vault.aesKey, keys.input(i), pads));
      wrapped.add(vault.aes, bytes, keys.input(i).size());
      bytes[i % bytes.size()] ^= 1;
      wrapped.add(vault.aes, bytes, bytes.size());
      bytes.resize(i % 17);
      wrapped.add(vault.aes, bytes);
    }
    CHECK(pxc_vault_unwrap(vault.client.get(), wrapping, wrapped.data(), wrapped.size()) ==
          PXC_ERROR_AUTHENTICATION);
    const std::vector<pxc_status> statuses = statusesOf(wrapped);
    for (size_t i = 0; i < wrapped.size(); ++i)
      CHECK_MESSAGE(
          (i % 3 == 0 ? wrapped.output(i) == keys.input(i / 3) : statuses[i] == PXC_ERROR_AUTHENTICATION), i);

    MessageBatch refused;
    for (const size_t size : {0, pads ? 0 : 8, pads ? 0 : 17, 4097})
      refused.add(vault.aes, Bytes(size), 5000);
    CHECK(pxc_vault_wrap(vault.client.get(), wrapping, refused.data(), refused.size()) == PXC_ERROR_LENGTH);
    CHECK(statusesOf(refused) ==
          std::vector{PXC_ERROR_LENGTH, PXC_ERROR_LENGTH, PXC_ERROR_LENGTH, PXC_ERROR_LIMIT});
  }
}

// One block of AES under the same key makes what only a holder of the key could.
TEST_CASE("KWP refuses a wrong length or padding, and the other wrapping's check value") {
  const VaultOfAlgorithms& vault = served();
  MessageBatch batch;
  for (const char* clear : {"a65959a6000000030102030000000000", "a65959a6000000030102030000000100",
                            "a65959a6000000000000000000000000", "a65959a6000000090102030405060708",
                            "a65959a6010000030102030000000000", "a6a6a6a6a6a6a6a60102030405060708"}) {
    Bytes block = hex(clear);
    reference::Encryptor("aes-192-ecb", vault.aesKey, {}).update(block);
    batch.add(vault.aes, block);
  }
  pxc_vault_unwrap(vault.client.get(), PXC_VAULT_AES_KWP, batch.data(), batch.size());
  CHECK(toHex(batch.output(0)) == "010203");
  CHECK(std::ranges::count(statusesOf(batch), PXC_ERROR_AUTHENTICATION) == 5);
}

TEST_CASE("an envelope follows its format, opens from pipes, and leaves no file if it is changed or cut") {
  const VaultOfAlgorithms& vault = served();
  for (const size_t size : {size_t{0}, size_t{32}, 64 * kKiB, 64 * kKiB + 1, 17 * kMiB}) {
    const Bytes text = randomBytes(size, size);
    vault.write("text", text);
    vault.must(
        "cat text | pixelcrypt-vault encrypt --name aes - sealed --force && pixelcrypt-vault decrypt --name "
        "aes sealed - | cmp - text");
    const Bytes sealed = vault.read("sealed");
    Bytes expected(sealed.begin(), sealed.begin() + 21);
    CHECK(toHex(expected).starts_with("5058434501"));
    for (size_t chunk = 0; chunk <= size / (64 * kKiB); ++chunk) {
      const ByteView part =
          ByteView(text).subspan(chunk * 64 * kKiB, std::min(64 * kKiB, size - chunk * 64 * kKiB));
      Bytes position(sealed.begin(), sealed.begin() + 21);
      appendBigEndian(position, chunk, 8);
      position.push_back(part.size() < 64 * kKiB ? 1 : 0);
      const ByteView nonce = ByteView(sealed).subspan(expected.size(), 12);
      append(expected, nonce);
      append(expected, gcmByOpenSsl(vault.aesKey, nonce, position, {part.begin(), part.end()}));
    }
    CHECK(sealed == expected);
  }
  const std::string opening = "pixelcrypt-vault decrypt --name aes changed opened";
  const Bytes sealed = vault.read("sealed");
  constexpr ptrdiff_t kWhole = 64 * kKiB + 28;
  for (const ptrdiff_t size :
       {ptrdiff_t{10}, ptrdiff_t{21}, 21 + kWhole, 21 + 256 * kWhole, std::ssize(sealed) - 1}) {
    vault.write("changed", ByteView(sealed).first(size));
    vault.mustFail(opening, 3, "damaged or cut off");
  }
  Bytes swapped = sealed;
  std::swap_ranges(swapped.begin() + 21, swapped.begin() + 21 + kWhole, swapped.begin() + 21 + kWhole);
  vault.write("changed", swapped);
  vault.mustFail(opening, 3, "damaged or cut off");
  vault.must("cp sealed changed && echo >>changed");
  vault.mustFail(opening, 3, "damaged or cut off");
  vault.generate("aes-128", "other");
  vault.generate("x25519", "identity");
  vault.mustFail("pixelcrypt-vault decrypt --name other sealed opened", 3, "is for another key");
  vault.mustFail("pixelcrypt-vault decrypt --name aes text opened", 1, "not an envelope");
  vault.mustFail("pixelcrypt-vault encrypt --name aes text sealed", 1, "--force");
  vault.mustFail("pixelcrypt-vault encrypt --name identity text out", 1, "pixelcrypt encrypt -r");
  vault.mustFail("pixelcrypt-vault encrypt --name aes --force text store", 2, "is a vault's store");
  vault.mustFail("pixelcrypt-vault decrypt --name aes --force sealed store", 2, "is a vault's store");
}

TEST_CASE("an HMAC secret is the file's own bytes, less the ending of a line of text") {
  const VaultOfAlgorithms& vault = served();
  size_t number = 0;
  // RFC 4231's case 2, as each system ends its line, and then bytes that only seem to have an ending.
  for (const auto& [file, key] :
       {std::pair{"Jefe", "Jefe"}, {"Jefe\n", "Jefe"}, {"Jefe\r\n", "Jefe"}, {"\xaa\x01\n", "\xaa\x01\n"}}) {
    const std::string name = fmt::format("secret-{}", ++number);
    vault.write("secret", viewOf(std::string_view(file)));
    vault.import("--hmac-secret secret", name);
    const ByteView text = viewOf(std::string_view("what do ya want for nothing?"));
    MessageBatch batch;
    batch.add(vault.find(name).key, {text.begin(), text.end()});
    REQUIRE(pxc_vault_mac(vault.connect().get(), batch.data(), 1) == PXC_OK);
    vault.write("text", text);
    CHECK(vault
              .must("openssl dgst -sha256 -mac HMAC -macopt hexkey:" + toHex(viewOf(std::string_view(key))) +
                    " text")
              .says(toHex(batch.output(0))));
  }
  vault.mustFail("echo my-webhook-secret | pixelcrypt-vault import --hmac - --name text", 3, "--hmac-secret");
  vault.mustFail("echo | pixelcrypt-vault import --hmac-secret - --name empty", 3, "1 to 64");
}

TEST_CASE("a key in version 2 of PKCS#8, which has its public half, is imported") {
  const VaultOfAlgorithms& vault = served();
  vault.must(
      "openssl genpkey -algorithm ed25519 -out v1.pem && { printf '\\x30\\x51\\x02\\x01\\x01'; "
      "openssl pkey -in v1.pem -outform DER | tail -c 43; printf '\\x81\\x21\\x00'; "
      "openssl pkey -in v1.pem -pubout -outform DER | tail -c 32; } >v2.der");
  vault.import("v2.der", "second-version");
  vault.must("pixelcrypt-vault public --name second-version | cmp - <(openssl pkey -in v1.pem -pubout)");
}

TEST_CASE("every type of key is still there after a restart") {
  VaultOfAlgorithms& vault = served();
  const std::string names = "again-ed25519 again-p384 again-x25519 again-hmac-sha256";
  for (const std::string type : {"ed25519", "p384", "x25519", "hmac-sha256"})
    vault.generate(type, "again-" + type);
  const std::string before = vault.must("pixelcrypt-vault list --json").output;
  vault.restartDaemon();
  CHECK(vault.must("pixelcrypt-vault list --json").output == before);
  vault.must("vault-user " + names);
}

TEST_SUITE_END();

}  // namespace pxc::test
