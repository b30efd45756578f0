// Certificates beside their keys, with Java's and NSS's tools. OpenSSL checks what they make.
#include "tests/vault/modules/vault_with_keys.h"

namespace pxc::test {
namespace {

struct VaultForJava : VaultWithKeys {
  VaultForJava() : VaultWithKeys({"keytool", "jarsigner", "jar"}) {
    write("java.cfg", viewOf(fmt::format("name = pixelcrypt\nlibrary = {}\n", pkcs11Module().native())));
  }
  Outcome java(const char* tool, const std::string& arguments) const {
    return must(
        fmt::format("{} -J-XX:TieredStopAtLevel=1 -keystore NONE -storetype PKCS11 -addprovider SunPKCS11 "
                    "-providerarg java.cfg -storepass none {}",
                    tool, arguments));
  }
};

struct VaultForNss : VaultWithKeys {
  VaultForNss() : VaultWithKeys({"certutil", "modutil", "pk12util", "pkcs11-tool", "ssh-keygen"}) {}
  std::string certificates(const char* asUser = "") const {
    return must(fmt::format("{} pkcs11-tool --module $PWD/module.so --list-objects | grep subject: | sort",
                            asUser))
        .output;
  }
};

}  // namespace

TEST_CASE_FIXTURE(VaultForJava,
                  "keytool makes, imports, renews and deletes entries, and jarsigner signs with them" *
                      doctest::test_suite("vault/modules/keystore:java")) {
  java("keytool", "-genkeypair -alias made -keyalg EC -groupname secp256r1 -dname CN=made");
  must(
      "openssl req -x509 -newkey rsa:2048 -nodes -keyout old.key -subj /CN=old -out old.crt && "
      "openssl pkcs12 -export -inkey old.key -in old.crt -name moved -passout pass:secret -out old.p12");
  must(
      "keytool -importkeystore -srckeystore old.p12 -srcstorepass secret -destkeystore NONE -deststoretype "
      "PKCS11 "
      "-deststorepass none -addprovider SunPKCS11 -providerarg java.cfg");
  must(
      "pixelcrypt-vault certificate ec.crt --name ec && openssl req -x509 -key old.key -subj /CN=renewed "
      "-out new.crt && "
      "pixelcrypt-vault certificate new.crt --name $(pixelcrypt-vault list | awk '/^pkcs11.*rsa-2048/ { "
      "print $1 }')");
  restartDaemon();
  for (const auto& [alias, subject] :
       {std::pair{"made", "made"}, {"moved", "renewed"}, {"ec", "localhost"}}) {
    must("rm -rf META-INF && jar cf signed.jar message");
    java("jarsigner", fmt::format("signed.jar {}", alias));
    const Outcome checked = must(
        "jar xf signed.jar META-INF && openssl cms -verify -binary -noverify -inform DER -in "
        "META-INF/*.[ER][CS]* "
        "-content META-INF/*.SF -signer signer.crt -out /dev/null && openssl x509 -in signer.crt -noout "
        "-subject");
    CHECK_MESSAGE(checked.says(subject), checked.output);
  }
  java("keytool", "-delete -alias made");
  const Outcome left = java("keytool", "-list");
  CHECK((left.says("contains 2 entries") && !left.says("made")));
  CHECK(must("pixelcrypt-vault list | grep -c p256").output == "1\n");
}

TEST_SUITE_BEGIN("vault/modules/keystore");

TEST_CASE_FIXTURE(
    VaultForNss,
    "certutil makes, lists and deletes keys with their certificates, and pk12util imports them") {
  must(
      fmt::format("mkdir db && certutil -N -d db --empty-password && modutil -force -dbdir db -add "
                  "pixelcrypt -libfile '{}'",
                  pkcs11Module().native()));
  must(
      "certutil -S -d db -h pixelcrypt -n root -s CN=root -x -t C,, -k rsa -g 2048 -z message --keyUsage "
      "certSigning -2 <<<$'y\\n\\nn'");
  must(
      "certutil -S -d db -h pixelcrypt -n leaf -m 2 -s CN=leaf -c pixelcrypt:root -t ,, -k ec -q nistp256 -z "
      "message");
  must(
      "for name in root leaf; do certutil -L -d db -n pixelcrypt:$name -a >$name.crt || exit; done; openssl "
      "verify -CAfile root.crt leaf.crt");
  must(
      "openssl req -x509 -newkey rsa:2048 -nodes -keyout old.key -subj /CN=old -out old.crt && "
      "openssl pkcs12 -export -inkey old.key -in old.crt -name moved -passout pass:secret -out old.p12 && "
      "pk12util -i old.p12 -d db -h pixelcrypt -W secret && certutil -F -d db -n pixelcrypt:leaf");
  CHECK(must("certutil -L -d db -h pixelcrypt | awk '/^pixelcrypt:.*u,u/ { print $1 }' | sort | xargs")
            .output == "pixelcrypt:moved pixelcrypt:root\n");
  CHECK(must("pixelcrypt-vault list | grep -c p256").output == "1\n");
}

TEST_CASE_FIXTURE(VaultForNss,
                  "a chain is shown to those who may use its key, and its issuers never to ssh") {
  must(fmt::format(
      "cp '{}' module.so && openssl req -x509 -newkey rsa:2048 -nodes -keyout ca.key -subj /CN=issuer -out "
      "issuer.crt && "
      "cat issuer.crt ec.key ec.crt ec.crt | sed 's/$/\\r/' >chain.pem && openssl x509 -in ec.crt "
      "-outform DER -out ec.der",
      pkcs11Module().native()));
  CHECK(must("pixelcrypt-vault certificate chain.pem --name ec").says("stored 2 certificates"));
  const std::string both = certificates();
  CHECK((both.find("CN=issuer") != std::string::npos && both.find("CN=localhost") != std::string::npos));
  CHECK(must("ssh-keygen -D $PWD/module.so | wc -l").output == "2\n");
  must(
      "pixelcrypt-vault certificate chain.pem --name ec && openssl req -x509 -key ec.key -subj /CN=new | cat "
      "- ec.crt >two.pem");
  mustFail("pixelcrypt-vault certificate two.pem --name ec", 1, "has 2 different certificates");
  mustFail("head -n 3 ec.crt | pixelcrypt-vault certificate - --name ec", 1,
           "certificate 1 of the file is damaged");
  mustFail("pixelcrypt-vault certificate rsa.crt --name ec", 3,
           "no certificate in the file has the public key");
  mustFail("pixelcrypt-vault certificate ec.key --name ec", 1, "has no X.509 certificate");
  CHECK(certificates() == both);
  if (runsAsRoot()) {
    const char* nobody = "setpriv --reuid nobody --regid nogroup --clear-groups";
    CHECK(
        !run(fmt::format("{} pkcs11-tool --module $PWD/module.so --list-objects", nobody)).says("subject:"));
    must("pixelcrypt-vault grant --name ec --user nobody && cp $(command -v pixelcrypt-vault) copy");
    CHECK(certificates(nobody) == both);
    CHECK(run(fmt::format("{} pkcs11-tool --module $PWD/module.so --delete-object --type privkey --label ec",
                          nobody))
              .status != 0);
    CHECK(run(fmt::format("{} ./copy certificate - --name ec <ec.crt", nobody)).says("does not own the key"));
    CHECK(certificates() == both);
  }
  must("pixelcrypt-vault certificate ec.der --name ec");
  CHECK(certificates() == both);
  must("pixelcrypt-vault delete --name ec");
  CHECK(certificates() == both.substr(0, both.rfind("  subject")));
}

TEST_SUITE_END();

}  // namespace pxc::test
