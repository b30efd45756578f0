// Against Mozilla's NSS, whose HPKE shares no code with ours or with OpenSSL.
#include <keyhi.h>
#include <nss.h>
#include <pk11pub.h>

#include "tests/support/held_keys.h"
#include "tests/support/thin_client.h"

namespace pxc::test {
namespace {

void freeContext(HpkeContext* context) { PK11_HPKE_DestroyContext(context, PR_TRUE); }
using NssPublicKey = Owned<SECKEYPublicKey, SECKEY_DestroyPublicKey>;

SECItem itemOf(ByteView bytes) {
  return {siBuffer, const_cast<uint8_t*>(bytes.data()), static_cast<unsigned>(bytes.size())};
}

Bytes takeItem(SECItem* item) {
  Bytes bytes = copyOf({item->data, item->len});
  SECITEM_FreeItem(item, PR_TRUE);
  return bytes;
}

class NssHpke {
 public:
  NssHpke() {
    REQUIRE(NSS_NoDB_Init(nullptr) == SECSuccess);
    context_.reset(
        PK11_HPKE_NewContext(HpkeDhKemX25519Sha256, HpkeKdfHkdfSha256, HpkeAeadAes128Gcm, nullptr, nullptr));
    REQUIRE(context_);
  }

  frames::WrappedKey wrap(ByteView key, ByteView recipient) {
    SECKEYPublicKey* parsed = nullptr;
    REQUIRE(PK11_HPKE_Deserialize(context_.get(), recipient.data(), kX25519Size, &parsed) == SECSuccess);
    public_.reset(parsed);
    REQUIRE(PK11_HPKE_SetupS(context_.get(), nullptr, nullptr, parsed, &info_) == SECSuccess);
    const SECItem text = itemOf(key);
    SECItem* sealed = nullptr;
    REQUIRE(PK11_HPKE_Seal(context_.get(), nullptr, &text, &sealed) == SECSuccess);
    const SECItem* encapsulation = PK11_HPKE_GetEncapPubKey(context_.get());
    return {pointOf({encapsulation->data, encapsulation->len}), takeItem(sealed)};
  }

  PublicKey generate() {
    const SECItem& curve = SECOID_FindOIDByTag(SEC_OID_CURVE25519)->oid;
    Bytes encoded = {SEC_ASN1_OBJECT_ID, static_cast<uint8_t>(curve.len)};
    append(encoded, {curve.data, curve.len});
    SECItem parameters = itemOf(encoded);
    SECKEYPublicKey* made = nullptr;
    private_.reset(SECKEY_CreateECPrivateKey(&parameters, &made, nullptr));
    public_.reset(made);
    PublicKey point{};
    unsigned size = 0;
    REQUIRE((private_ && PK11_HPKE_Serialize(made, point.data(), &size, kX25519Size) == SECSuccess));
    return point;
  }

  Bytes unwrap(ByteView encapsulation, ByteView ciphertext) {
    const SECItem share = itemOf(encapsulation);
    const SECItem sealed = itemOf(ciphertext);
    SECItem* text = nullptr;
    REQUIRE(PK11_HPKE_SetupR(context_.get(), public_.get(), private_.get(), &share, &info_) == SECSuccess);
    REQUIRE(PK11_HPKE_Open(context_.get(), nullptr, &sealed, &text) == SECSuccess);
    return takeItem(text);
  }

 private:
  SECItem info_ = itemOf(viewOf("pixelcrypt 1 stream key"));
  Owned<HpkeContext, freeContext> context_;
  NssPublicKey public_;
  Owned<SECKEYPrivateKey, SECKEY_DestroyPrivateKey> private_;
};

}  // namespace

TEST_SUITE_BEGIN("frames/nss");

TEST_CASE_FIXTURE(HeldKeys, "keys pass both ways between NSS and the backend") {
  frames::Hpke hpke(backend, viewOf(frames::kStreamKeyInfo));
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const Bytes secret = randomBytes(32, seed);
    const frames::KeyPair pair = hpke.generateKeyPair();
    const std::unique_ptr<Key> opened = hpke.unwrap(NssHpke().wrap(secret, pair.publicKey), pair);
    REQUIRE(opened);
    CHECK(bytesOfKey(*opened) == secret);

    NssHpke nss;
    const frames::WrappedKey wrapped = hpke.wrap(*opened, secret.size(), nss.generate(), pair);
    CHECK(nss.unwrap(wrapped.encapsulation, wrapped.ciphertext) == secret);
  }
}

TEST_CASE_FIXTURE(HeldKeys,
                  "NSS opens the sender's grant as the format says, and finds a fresh key each time") {
  Sending sender;
  std::set<Bytes> keys;
  for (int round = 0; round < 3; ++round) {
    NssHpke nss;
    Bytes offer = {1, 1};
    append(offer, nss.generate());
    sender.accept(offer);
    const Bytes grant = sender.take().at(0);
    CHECK(toHex(ByteView(grant).first(5)) == "5058434b01");
    const Bytes key = nss.unwrap(ByteView(grant).subspan(5, 32), ByteView(grant).subspan(37, 48));
    CHECK_NOTHROW(frames::StreamKeys::verify(backend, *keyOf(key),
                                             frames::Preamble::parse(ByteView(grant).subspan(85))));
    CHECK(keys.insert(key).second);
  }
}

TEST_CASE("the receiver draws under a key that NSS wrapped" * doctest::test_suite("frames/nss:order")) {
  Receiving receiver;
  reference::BareSender sender;
  const Bytes offer = receiver.request();
  const Surface desktop = reference::textScreen({100, 50});
  frames::Planner planner(desktop.size, false);
  CHECK(receiver.apply({sender.grant(NssHpke().wrap(sender.streamKey, ByteView(offer).subspan(2))),
                        sender.seal(reference::codeChanges(planner, desktop, true), true)}) == PXC_OK);
  CHECK(receiver.shows(desktop));
}

TEST_SUITE_END();

}  // namespace pxc::test
