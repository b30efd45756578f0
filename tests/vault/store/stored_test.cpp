#include "base/host_crypto.h"
#include "tests/support/vault/stored_vault.h"
#include "tests/vault/daemon/messages.h"

namespace pxc::test {

TEST_CASE_FIXTURE(StoredVault, "each key of a version 1 store gives the answers that it gave then" *
                                   doctest::test_suite("vault/store/stored")) {
  const VaultHandle client = connect();

  // FIPS 197, appendix C.1.
  MessageBatch block;
  std::fill_n(block.add(find("disk").key, hex("00112233445566778899aabbccddeeff")).iv, 16, 0);
  REQUIRE(pxc_vault_encrypt_cbc(client.get(), block.data(), 1) == PXC_OK);
  CHECK(toHex(block.output(0)) == "69c4e0d86a7b0430d8cdb78070b4c55a");

  const pxc_vault_key_info p256 = find("ssh");
  CHECK(toHex({p256.public_key, p256.public_key_size}) ==
        "3059301306072a8648ce3d020106082a8648ce3d030107034200047d608810f77db02dcd9ddd5372d69ee31d56c7a923"
        "cd31421e8247297d9946bcccf4726b92d82dbfeaca8ad8e6996d7981978e2196b04cdcd9a0d67082788fab");
  CHECK(signsCorrectly(client.get(), p256));

  const pxc_vault_key rsa = find("www.example.org").key;
  const Digest digest = sha256(viewOf(kText));
  MessageBatch signing;
  signing.add(rsa, {digest.begin(), digest.end()});
  REQUIRE(signing.sign(client.get(), kPkcs1Sha256) == PXC_OK);
  CHECK(signing.output(0) == hex(kSignature));

  const pxc_vault_oaep oaep{sizeof oaep, PXC_VAULT_SHA256};
  MessageBatch opening;
  opening.add(rsa, hex("74f2b7d5379d382eb89b28df840ce1b368af60c4cfc74a4c19890602bce17880d427bdcd0330d18e"
                       "279d4ea9dbf0df442647236b6c1da2c2a349b5f9b673ea57f0b5b91cc623e8e3e64fef40d7e11bfb"
                       "570de05f26db74a5ca43ded8dd954c86de97f428d6d8ca0c693e62b0c655d82a677f43037206f203"
                       "35aa0f710706117d"));
  REQUIRE(pxc_vault_decrypt(client.get(), &oaep, opening.data(), 1) == PXC_OK);
  CHECK(toHex(opening.output(0)) == toHex(viewOf(kText)));
}

}  // namespace pxc::test
