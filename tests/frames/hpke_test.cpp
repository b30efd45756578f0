#include "tests/support/held_keys.h"

namespace pxc::test {
namespace {

// Words of all ones or zeros, and those near them, are where carries go wrong.
Bytes awkwardNumber(uint64_t seed) {
  Bytes bytes = randomBytes(kX25519Size, seed);
  const Bytes choices = randomBytes(8, seed + 1);
  for (size_t i = 1; i < bytes.size(); ++i) {
    if (choices[i / 4] % 4 != 0) bytes[i] = choices[i / 4] % 4 == 1 ? 0 : 255;
  }
  bytes[0] = bytes[0] % 128 + 2;
  return bytes;
}

}  // namespace

TEST_SUITE_BEGIN("frames/hpke");

TEST_CASE_FIXTURE(HeldKeys, "RFC 7748, section 6.1") {
  const auto alice = keyOf(hex("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a"));
  CHECK(toHex(agreement->publicKeyOf(*alice)) ==
        "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
  const PublicKey bob = pointOf(hex("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f"));
  CHECK(toHex(bytesOfKey(*agreement->agree(*alice, bob))) ==
        "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742");
}

TEST_CASE_FIXTURE(HeldKeys, "X25519 agrees with OpenSSL") {
  std::vector<Bytes> points = {Bytes(kX25519Size, 255),
                               hex("efffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f")};
  for (uint64_t seed = 0; seed < 100; seed += 2)
    points.insert(points.end(), {randomBytes(kX25519Size, seed), awkwardNumber(seed)});
  for (size_t i = 0; i < points.size(); ++i) {
    const Bytes secret = i % 3 == 0 ? awkwardNumber(1000 + i) : randomBytes(kX25519Size, 1000 + i);
    CHECK(toHex(bytesOfKey(*agreement->agree(*keyOf(secret), pointOf(points[i])))) ==
          toHex(reference::x25519(secret, points[i])));
  }
}

TEST_CASE_FIXTURE(HeldKeys, "RFC 9180, appendix A.1.1") {
  frames::Hpke hpke(backend, hex("4f6465206f6e2061204772656369616e2055726e"));
  const auto ephemeral =
      hpke.deriveKeyPair(hex("7268600d403fce431561aef583ee1613527cff655c1343f29812e66706df3234"));
  const auto recipient =
      hpke.deriveKeyPair(hex("6db9df30aa07dd42ee5e8181afdb977e538f5e1fec8a06223f33f7013e525037"));
  CHECK(toHex(recipient.publicKey) == "3948cfe0ad1ddb695d780e59077195da6c56506b027329794ab02bca80815c4d");
  CHECK(toHex(bytesOfKey(*recipient.privateKey)) ==
        "4612c550263fc8ad58375df3f557aac531d26850903e55a9f23f21d8534e8ac8");

  const Bytes text = hex("4265617574792069732074727574682c20747275746820626561757479");
  const Bytes aad = hex("436f756e742d30");
  frames::WrappedKey wrapped = hpke.wrap(*keyOf(text), text.size(), recipient.publicKey, ephemeral, aad);
  CHECK(toHex(wrapped.encapsulation) == "37fda3567bdbd628e88668c3c8d7e97d1d1253b6d4ea6d44c150f741f1bf4431");
  CHECK(toHex(wrapped.ciphertext) ==
        "f938558b5d72f1a23810b4be2ab4f84331acc02fc97babc53a52ae8218a355a96d8770ac83d07bea87e13c512a");
  const std::unique_ptr<Key> opened = hpke.unwrap(wrapped, recipient, aad);
  REQUIRE(opened);
  CHECK(bytesOfKey(*opened, text.size()) == text);

  CHECK(!hpke.unwrap(wrapped, recipient));
  CHECK(!hpke.unwrap(wrapped, ephemeral, aad));
  for (uint8_t* byte : {&wrapped.encapsulation[3], &wrapped.ciphertext.front(), &wrapped.ciphertext.back()}) {
    *byte ^= 1;
    CHECK(!hpke.unwrap(wrapped, recipient, aad));
    *byte ^= 1;
  }
}

TEST_CASE_FIXTURE(HeldKeys, "a public key of low order is refused, by either side") {
  frames::Hpke hpke(backend, {});
  const frames::KeyPair pair = hpke.generateKeyPair();
  for (const PublicKey& point : lowOrderPoints()) {
    CHECK(statusOf([&] { hpke.wrap(*pair.privateKey, 32, point, pair); }) == PXC_ERROR_WEAK_KEY);
    CHECK(statusOf([&] { hpke.unwrap({point, Bytes(48)}, pair); }) == PXC_ERROR_WEAK_KEY);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
