// OpenSC's pkcs11-tool with the module. OpenSSL checks what it makes.
#include "tests/vault/modules/vault_with_keys.h"

namespace pxc::test {

struct VaultForPkcs11Tool : VaultWithKeys {
  VaultForPkcs11Tool() : VaultWithKeys({"pkcs11-tool"}) {}
};

TEST_SUITE_BEGIN("vault/modules/pkcs11_tool");

TEST_CASE_FIXTURE(VaultForPkcs11Tool, "pkcs11-tool lists, signs and decrypts") {
  const std::string tool = fmt::format("pkcs11-tool --module '{}' ", pkcs11Module().native());
  generate("aes128", "aes");
  const Outcome listed = must(tool + "--list-slots --list-mechanisms --list-objects");
  for (const char* text :
       {"pixelcrypt", "RSA-PKCS-OAEP", "Private Key Object; RSA", "Public Key Object; RSA 2048 bits",
        "Private Key Object; EC", "Public Key Object; EC", "Secret Key Object; AES length 16"})
    CHECK_MESSAGE(listed.says(text), listed.output);
  // It asks for the value of every secret key.
  CHECK_MESSAGE(
      run(tool + "--list-objects 2>&1 | grep warning | grep -v 'VALUE. failed: rv = CKR_ATTRIBUTE_SENSITIVE'")
          .output.empty(),
      listed.output);

  const auto withKey = [&](const char* name) {
    return fmt::format(
        "{0} --id $({0} --list-objects 2>&1 | grep -A1 -m1 'label: *{1}$' | awk '/ID:/ {{ print $2 }}') ",
        tool, name);
  };
  const auto checkSigning = [&](const char* name, const std::string& signing, const std::string& verifying) {
    INFO(signing);
    must(withKey(name) + "--sign --signature-format openssl -o signature " + signing);
    must(fmt::format("openssl dgst {} -verify {}.pub -signature signature message", verifying, name));
  };
  const std::string pss = " -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:";
  // It passes a message of this length in several parts.
  for (const std::string hash : {"SHA1", "SHA224", "SHA256", "SHA384", "SHA512"}) {
    checkSigning("rsa", fmt::format("-i message -m {}-RSA-PKCS", hash), "-" + hash);
    checkSigning("rsa", fmt::format("-i message -m {}-RSA-PKCS-PSS", hash),
                 fmt::format("-{}{}digest", hash, pss));
    checkSigning("ec", "-i message -m ECDSA-" + hash, "-" + hash);
  }
  must("openssl dgst -sha512 -binary -out digest message");
  checkSigning("ec", "-i digest -m ECDSA --login --pin 0000", "-sha512");
  checkSigning("rsa", "-i digest -m RSA-PKCS-PSS --hash-algorithm SHA512 --mgf MGF1-SHA256 --salt-len 7",
               "-sha512" + pss + "7 -sigopt rsa_mgf1_md:sha256");
  must(withKey("rsa") + "--sign -m RSA-PKCS -i digest -o signature");
  must("openssl pkeyutl -verify -pubin -inkey rsa.pub -in digest -sigfile signature");

  must(
      "openssl pkeyutl -encrypt -pubin -inkey rsa.pub -in digest -out sealed -pkeyopt rsa_padding_mode:oaep "
      "-pkeyopt rsa_oaep_md:sha256");
  must(withKey("rsa") + "--decrypt -m RSA-PKCS-OAEP --hash-algorithm SHA256 -i sealed -o opened");
  CHECK(read("opened") == read("digest"));
  const Outcome selfTest = must(tool + "--test --allow-sw --login --pin 0000");
  CHECK_MESSAGE((selfTest.says("RSA-PKCS: OK") && selfTest.says("No errors")), selfTest.output);

  must("openssl pkeyutl -encrypt -pubin -inkey rsa.pub -in key -out sealed");
  must(withKey("rsa") + "--decrypt -m RSA-PKCS -i sealed -o opened && cmp opened key");
  mustFail(withKey("rsa") + "--decrypt -m RSA-X-509 -i sealed", 1, "CKR_MECHANISM_INVALID");
  CHECK(
      run("PIXELCRYPT_VAULT_SOCKET=$PWD/no-socket " + tool + "--list-objects").says("no vault is listening"));
}

TEST_SUITE_END();

}  // namespace pxc::test
