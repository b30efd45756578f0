// The openssl command with the provider. What it makes is checked by the command without the provider.
#include "tests/support/vault/stored_vault.h"
#include "tests/vault/modules/tls_client.h"
#include "tests/vault/modules/vault_with_keys.h"

namespace pxc::test {
namespace {

void checkDgst(const VaultWithKeys& vault, const std::string& name, const std::string& signing,
               const std::string& verifying) {
  INFO(name, " ", signing);
  vault.openssl(fmt::format("dgst {} -sign pixelcrypt:{} -out signature message", signing, name));
  vault.must(fmt::format("openssl dgst {} -verify {}.pub -signature signature message", verifying, name));
}

void checkRefusal(const VaultWithKeys& vault, const std::string& arguments, std::string_view reason) {
  const Outcome outcome = vault.run(VaultWithKeys::withProvider("openssl " + arguments));
  INFO(arguments, "\n", outcome.output);
  CHECK(outcome.status == 1);
  CHECK(outcome.says(reason));
}

}  // namespace

TEST_SUITE_BEGIN("vault/modules/openssl");

TEST_CASE_FIXTURE(VaultWithKeys, "dgst and pkeyutl sign with each hash, padding and salt") {
  for (const std::string hash : {"-sha1", "-sha224", "-sha256", "-sha384", "-sha512"}) {
    checkDgst(*this, "ec", hash, hash);
    checkDgst(*this, "rsa", hash, hash);
  }
  const std::string pss = "-sha256 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:";
  for (const auto& [salt, size] :
       {std::pair{"digest", "32"}, {"max", "222"}, {"auto", "222"}, {"0", "0"}, {"57", "57"}})
    checkDgst(*this, "rsa", pss + salt, pss + size);
  checkDgst(*this, "rsa", pss + "20 -sigopt rsa_mgf1_md:sha512", pss + "20 -sigopt rsa_mgf1_md:sha512");
  addKey("pss", kRsaPss);
  checkDgst(*this, "pss", "-sha384", "-sha384 -sigopt rsa_pss_saltlen:48");

  // The modulus has room for a salt as long as the hash, but the encoded message, a bit shorter, has not.
  addKey("odd", "-algorithm RSA -pkeyopt rsa_keygen_bits:1033");
  checkDgst(*this, "odd", "-sha512 -sigopt rsa_padding_mode:pss", "-sha512 -sigopt rsa_padding_mode:pss");

  must("openssl dgst -sha256 -binary -out digest message");
  for (const char* options : {"-in digest", "-in digest -pkeyopt digest:sha256", "-in message -rawin"}) {
    for (const char* name : {"rsa", "ec"}) {
      openssl(fmt::format("pkeyutl -sign -inkey {}.ref {} -out signature", name, options));
      must(fmt::format("openssl pkeyutl -verify -pubin -inkey {}.pub {} -sigfile signature", name, options));
    }
  }

  checkRefusal(*this, "dgst -sha3-256 -sign rsa.ref message", "the vault has no hash");
  checkRefusal(*this, "dgst -sha256 -sign pss.ref message", "digest not allowed");
  checkRefusal(*this, "dgst " + pss + "223 -sign rsa.ref message", "salt");
  checkRefusal(*this, "pkeyutl -sign -inkey rsa.ref -in digest -pkeyopt rsa_padding_mode:none", "no raw");
}

TEST_CASE_FIXTURE(VaultWithKeys, "req, x509 and cms write the right algorithm identifiers") {
  addKey("pss", kRsaPss);
  for (const auto& [name, options, algorithm] : {std::tuple{"rsa", "", "sha256WithRSAEncryption"},
                                                 {"rsa", "-sigopt rsa_padding_mode:pss", "rsassaPss"},
                                                 {"pss", "", "rsassaPss"},
                                                 {"ec", "-sha384", "ecdsa-with-SHA384"}}) {
    openssl(fmt::format("req -new -key pixelcrypt:{} {} -subj /CN=asked -out request", name, options));
    const Outcome request = must("openssl req -in request -verify -noout -text");
    CHECK(request.says("verify OK"));
    CHECK(request.says(algorithm));
    must(fmt::format("openssl req -in request -noout -pubkey | cmp - {}.pub", name));

    openssl(fmt::format(
        "req -x509 -key {}.ref {} -subj /CN=authority -addext basicConstraints=CA:true -out authority", name,
        options));
    openssl(fmt::format("x509 -req -in request -CA authority -CAkey {}.ref {} -out issued", name, options));
    must("openssl verify -check_ss_sig -CAfile authority issued");
  }
  for (const auto& [name, options] :
       {std::pair{"rsa", ""}, {"rsa", "-keyopt rsa_padding_mode:pss"}, {"ec", ""}}) {
    openssl(
        fmt::format("cms -sign -binary -nodetach -in message -signer {0}.crt -inkey {0}.ref {1} -out signed",
                    name, options));
    must(
        fmt::format("openssl cms -verify -in signed -CAfile {}.crt -out opened && cmp opened message", name));
  }
}

TEST_CASE_FIXTURE(VaultWithKeys, "Ed25519 and P-384 sign messages and certificates") {
  addKey("ed", kEd25519);
  addKey("wide", kP384);
  must("openssl pkeyutl -sign -rawin -inkey ed.key -in message -out expected");
  for (const ProviderOrder order : {ProviderOrder::DefaultFirst, ProviderOrder::OursFirst}) {
    configureProvider(order);
    for (const char* key : {"pixelcrypt:ed", "ed.ref", "ed.key"}) {
      openssl(fmt::format("pkeyutl -sign -rawin -inkey {} -in message -out signature", key));
      CHECK(read("signature") == read("expected"));
      openssl(fmt::format("pkeyutl -verify -rawin -inkey {} -in message -sigfile expected", key));
    }
    checkRefusal(*this, "pkeyutl -verify -rawin -inkey ed.ref -in ed.pub -sigfile expected",
                 "Verification Failure");
    checkDgst(*this, "wide", "-sha384", "-sha384");
    for (const char* name : {"ed", "wide"}) {
      openssl(fmt::format("req -x509 -key {}.ref -subj /CN=root -out root.crt", name));
      must(
          fmt::format("openssl verify -check_ss_sig -CAfile root.crt root.crt && openssl x509 -in root.crt "
                      "-noout -pubkey | cmp - {}.pub",
                      name));
    }
  }
  must("head -c 524289 /dev/zero >long");
  checkRefusal(*this, "pkeyutl -sign -rawin -inkey ed.ref -in long", "at most 512 KiB");
}

TEST_CASE_FIXTURE(VaultWithKeys, "pkeyutl derives with each curve, and cms decrypts with ECDH") {
  for (const auto& [name, kind] :
       {std::pair("p256", kEc), {"p384", kP384}, {"x25519", "-algorithm X25519"}}) {
    must(fmt::format(
        "openssl genpkey {1} -out own.key && openssl genpkey {1} -out peer.key && openssl pkey -in peer.key "
        "-pubout -out peer.pub && "
        "pixelcrypt-vault import own.key --name {0} && pixelcrypt-vault reference --name {0} >own.ref && "
        "openssl pkeyutl -derive -inkey own.key -peerkey peer.pub -out expected",
        name, kind));
    if (name[0] == 'p') must("openssl ec -in peer.key -pubout -conv_form compressed -out peer.pub");
    for (const ProviderOrder order : {ProviderOrder::DefaultFirst, ProviderOrder::OursFirst}) {
      configureProvider(order);
      for (const std::string& keys :
           {fmt::format("pixelcrypt:{} -peerkey peer.pub", name), std::string("own.ref -peerkey peer.pub"),
            std::string("own.key -peerkey peer.pub -propquery ?provider=pixelcrypt")}) {
        openssl("pkeyutl -derive -out secret -inkey " + keys);
        CHECK_MESSAGE(read("secret") == read("expected"), keys);
      }
    }
  }
  must(
      "openssl cms -encrypt -binary -aes256 -in message -out letter -recip ec.crt -keyopt "
      "ecdh_kdf_md:sha256");
  openssl("cms -decrypt -binary -in letter -recip ec.crt -inkey pixelcrypt:ec -out opened");
  CHECK(read("opened") == read("message"));
}

TEST_CASE_FIXTURE(VaultWithKeys, "OAEP is decrypted") {
  write("secret", randomBytes(40, 1));
  const std::string oaep = "-pkeyopt rsa_padding_mode:oaep ";
  const std::string encrypt = "openssl pkeyutl -encrypt -pubin -inkey rsa.pub -in secret -out sealed ";
  const std::string decrypt = "pkeyutl -decrypt -inkey pixelcrypt:rsa -in sealed -out opened ";
  for (const char* options :
       {"", "-pkeyopt rsa_oaep_md:sha256", "-pkeyopt rsa_oaep_md:sha512 -pkeyopt rsa_mgf1_md:sha1",
        "-pkeyopt rsa_oaep_label:00c0ffee"}) {
    must(encrypt + oaep + options);
    openssl(decrypt + oaep + options);
    CHECK(read("opened") == read("secret"));
  }
  checkRefusal(*this, decrypt + oaep + "-pkeyopt rsa_oaep_label:00c0ffef", "cannot use the vault key");
  checkRefusal(*this, decrypt + "-pkeyopt rsa_padding_mode:none", "refuses raw RSA");

  must(
      "openssl cms -encrypt -binary -aes128 -in message -recip rsa.crt -keyopt rsa_padding_mode:oaep -out "
      "sealed");
  openssl("cms -decrypt -in sealed -recip rsa.crt -inkey rsa.ref -out opened");
  CHECK(read("opened") == read("message"));
}

TEST_CASE_FIXTURE(VaultWithKeys,
                  "PKCS#1 v1.5 is decrypted, and a wrong padding gives one synthetic message") {
  for (int round = 0; round < 5; ++round) {
    must("openssl cms -encrypt -binary -aes128 -in message -out sealed rsa.crt");
    for (const char* recipient : {"-recip rsa.crt", ""})
      openssl(fmt::format("cms -decrypt -in sealed {} -inkey rsa.ref | cmp - message", recipient));
  }
  must("openssl pkeyutl -encrypt -pubin -inkey rsa.pub -in key -out sealed");
  const std::string decrypt = "pkeyutl -decrypt -inkey pixelcrypt:rsa -in sealed ";
  openssl(decrypt + "| cmp - key");

  Bytes sealed = read("sealed");
  sealed.back() ^= 1;
  write("sealed", sealed);
  openssl(decrypt + "-out first");
  restartDaemon();
  openssl(decrypt + "| cmp - first");
  CHECK(read("first") != read("key"));
  write("sealed", Bytes(256, 0xff));
  checkRefusal(*this, decrypt, "does not decrypt");
  write("sealed", Bytes());
  checkRefusal(*this, decrypt, "does not decrypt");
}

TEST_CASE_FIXTURE(VaultWithKeys, "the manual's configuration keeps the system's") {
  must(fmt::format(R"(awk '/^```$/ {{ on = 0 }} on; /^```ini$/ {{ on = 1 }}' '{}' | )"
                   "sed 's,^module = .*,module = {},; s,^socket = .*,socket = {},' >provider.cnf",
                   absolute(testFile("../docs/vault-servers.md")).native(), providerModule().native(),
                   socket()));
  openssl("req -x509 -key pixelcrypt:ec -subj /CN=authority -out authority");
  const Outcome certificate = must("openssl x509 -in authority -noout -text");
  CHECK_MESSAGE((certificate.says("Version: 3") && certificate.says("CA:TRUE")), certificate.output);
}

TEST_CASE_FIXTURE(
    VaultWithKeys,
    "a URI takes another user's key only by that user's name, and a reference file by its hash" *
        doctest::test_suite("vault/modules/openssl:owners")) {
  if (!runsAsRoot()) skipSuite("only root can act as other users");
  need({"setpriv"});
  const std::string theirs = "setpriv --reuid=nobody --clear-groups ./pixelcrypt-vault ";
  must("cp $(command -v pixelcrypt-vault) . && chmod 755 pixelcrypt-vault && " + theirs +
       "generate p256 --name web && " + theirs + "grant --name web --user 0 && " + theirs +
       "reference --name web >web.ref && " + theirs + "public --name web >web.pub");
  checkRefusal(*this, "dgst -sign pixelcrypt:web message", "not to you or root");
  checkRefusal(*this, "dgst -sign pixelcrypt:root/web message", "not to user 0");
  for (const char* key : {"pixelcrypt:nobody/web", "web.ref"}) {
    openssl(fmt::format("dgst -sign {} -out signature message", key));
    must("openssl dgst -verify web.pub -signature signature message");
  }
  must("pixelcrypt-vault reference --name nobody/web | cmp - web.ref");
}

TEST_CASE_FIXTURE(VaultWithKeys, "public operations need no private key, and none is exported") {
  for (const char* name : {"rsa", "ec"}) {
    must(fmt::format("openssl dgst -sign {}.key -out signature message", name));
    openssl(fmt::format("dgst -prverify {}.ref -signature signature message", name));
    checkRefusal(*this, fmt::format("dgst -prverify {}.ref -signature signature key", name),
                 "Verification failure");
    openssl(fmt::format("pkey -in {0}.ref -pubout | cmp - {0}.pub", name));
    openssl(fmt::format("pkey -pubin -in pixelcrypt:{0} | cmp - {0}.pub", name));
    const Outcome exported = run(withProvider(fmt::format("openssl pkey -in {}.ref", name)));
    CHECK(exported.status == 1);
    CHECK(!exported.says("BEGIN"));
  }
  openssl("pkeyutl -encrypt -inkey rsa.ref -in key -out sealed");
  must("openssl pkeyutl -decrypt -inkey rsa.key -in sealed | cmp - key");
}

TEST_CASE_FIXTURE(VaultWithKeys, "other keys are made and used as ever when the provider is preferred") {
  configureProvider(ProviderOrder::OursFirst);
  const auto preferring = [&](const std::string& command, const std::string& arguments) {
    openssl(fmt::format("{} -propquery '?provider=pixelcrypt' {}", command, arguments));
  };
  preferring("ecparam", "-name secp384r1 -out curve");
  for (const char* kind : {kRsa, kRsaPss, kEc, "-paramfile curve"}) {
    INFO(std::string(kind));
    preferring("genpkey", fmt::format("-quiet {} -out made", kind));
    must("openssl pkey -in made -check -noout");
    preferring("pkey", "-in made -check -noout");
    preferring("pkey", "-in made | cmp - made");
    preferring("req", "-x509 -key made -subj /CN=made -out made.crt");
    must("openssl verify -check_ss_sig -CAfile made.crt made.crt");
  }
  CHECK(must("openssl pkey -in made -text -noout").says("P-384"));

  // The vault has neither this hash nor ECDH.
  for (const char* name : {"rsa", "ec"}) {
    preferring("dgst", fmt::format("-sha3-256 -sign {}.key -out signature message", name));
    must(fmt::format("openssl dgst -sha3-256 -verify {}.pub -signature signature message", name));
    preferring("cms", fmt::format("-encrypt -binary -aes128 -in message -recip {}.crt -out sealed", name));
    preferring("cms", fmt::format("-decrypt -in sealed -recip {0}.crt -inkey {0}.key | cmp - message", name));
  }
}

TEST_CASE_FIXTURE(VaultWithKeys, "s_server works, whichever provider is named first") {
  const std::string ours =
      fmt::format("-provider-path '{}' -provider pixelcrypt", providerModule().parent_path().native());
  addKey("ed", kEd25519);
  addKey("wide", kP384);
  const std::array orders = {"-provider default " + ours, ours + " -provider default"};
  for (const auto& [name, providers] : {std::pair{"rsa", orders[0]},
                                        {"ec", orders[1]},
                                        {"ed", orders[0]},
                                        {"ed", orders[1]},
                                        {"wide", orders[0]}}) {
    const uint16_t port = freePort();
    const auto server =
        start(fmt::format("OPENSSL_CONF=/dev/null exec openssl s_server {0} -accept 127.0.0.1:{1} -cert "
                          "{2}.crt -key pixelcrypt:{2} -www",
                          providers, port, name));
    REQUIRE_MESSAGE(awaitListener(port), server->output());
    for (const int version : {TLS1_2_VERSION, TLS1_3_VERSION}) {
      const Exchange exchange =
          TlsClient(path(fmt::format("{}.crt", name)), version, nullptr, "X25519:P-256:P-384").get(port);
      CHECK_MESSAGE(exchange.answer.starts_with("HTTP/1.0 200"), exchange.failure, "\n", server->output());
    }
  }
  mustFail(fmt::format("openssl pkey {} -in pixelcrypt:rsa -pubout", ours), 1,
           "default provider is not active");
}

TEST_CASE_FIXTURE(VaultWithKeys, "a key that cannot be loaded says why") {
  const auto load = [](const std::string& key) { return fmt::format("pkey -in {} -pubout", key); };
  checkRefusal(*this, load("pixelcrypt:absent"), "absent");
  checkRefusal(*this, load("pixelcrypt://rsa"), "write pixelcrypt:NAME");
  generate("aes128", "aes");
  checkRefusal(*this, load("pixelcrypt:aes"), "is a symmetric key");
  must("sed 3d rsa.ref >cut.ref");
  checkRefusal(*this, load("cut.ref"), "the reference file is damaged");
  for (const std::string& later : {std::string("3003020102"), "3081cb0201020481c5" + toHex(Bytes(197))}) {
    write("later.der", hex(later));
    must("(head -1 rsa.ref; base64 -w 64 later.der; tail -1 rsa.ref) >later.ref");
    checkRefusal(*this, load("later.ref"), "has version 2, and this release reads up to 1; upgrade");
  }
  must("pixelcrypt-vault delete --name ec && pixelcrypt-vault import rsa.key --name ec");
  checkRefusal(*this, load("ec.ref"), "is not the one that this reference file was made for");

  for (const auto& [setting, reason] : {std::pair{"deadline_ms = 2s", "deadline_ms is '2s'"},
                                        {"deadline_ms = a\x1b[2J", "deadline_ms is 'a?[2J'"},
                                        {"daemon_user = 54321", "is not trusted"},
                                        {"socket = $ENV::PWD/elsewhere", "no vault is listening"}}) {
    configureProvider(ProviderOrder::DefaultFirst, setting);
    checkRefusal(*this, load("rsa.ref"), reason);
    openssl(load("rsa.key"));
  }
}

TEST_CASE_FIXTURE(StoredVault, "a reference file of version 1 finds its key, and is written as it was") {
  need({"openssl"});
  write("stored.ref", read(absolute(dataFile("stored/version-1.vault-reference"))));
  write("message", viewOf(kText));
  must(fmt::format(
      "OPENSSL_CONF=/dev/null openssl dgst -provider-path '{}' -provider pixelcrypt -provider default "
      "-sha256 -sign stored.ref -out signature message",
      providerModule().parent_path().native()));
  CHECK(read("signature") == hex(kSignature));
  must("pixelcrypt-vault reference --name www.example.org | cmp - stored.ref");
}

TEST_SUITE_END();

}  // namespace pxc::test
