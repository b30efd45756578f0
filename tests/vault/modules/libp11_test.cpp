// The PKCS#11 module behind libp11, as OpenSSL's default engine.
#include "tests/vault/modules/nginx.h"
#include "tests/vault/modules/tls_client.h"

namespace pxc::test {
namespace {

struct VaultForLibp11 : VaultForNginx {
  VaultForLibp11() {
    if (run("openssl engine pkcs11").status != 0) skipSuite("libp11's engine is not installed");
    write("provider.cnf", viewOf(fmt::format(R"(openssl_conf = start
[start]
engines = engines
[engines]
pkcs11 = libp11
[libp11]
MODULE_PATH = {}
)",
                                             pkcs11Module().native())));
  }
};

}  // namespace

TEST_SUITE_BEGIN("vault/modules/libp11");

TEST_CASE_FIXTURE(VaultForLibp11, "openssl signs through the engine with each kind of key") {
  addKey("pss", kRsaPss);
  for (const char* name : {"rsa", "ec"}) {
    must(
        fmt::format("OPENSSL_CONF=$PWD/provider.cnf openssl dgst -engine pkcs11 -keyform engine -sha256 "
                    "-sign 'pkcs11:object={0};type=private' -out signature message && "
                    "openssl dgst -sha256 -verify {0}.pub -signature signature message",
                    name));
  }
}

TEST_CASE_FIXTURE(VaultForLibp11, "nginx serves through the engine with each kind of key") {
  if (runsAsRoot())
    must(fmt::format("for name in rsa ec; do pixelcrypt-vault grant --name $name --user {}; done",
                     kWorkerUser));
  const Nginx nginx(
      *this, {{"rsa.crt", "engine:pkcs11:pkcs11:object=rsa"}, {"ec.crt", "engine:pkcs11:pkcs11:object=ec"}},
      1, fmt::format("ssl_engine pkcs11; env PIXELCRYPT_VAULT_SOCKET={};", socket()));
  for (const Site& site : nginx.sites()) {
    for (const int version : {TLS1_2_VERSION, TLS1_3_VERSION}) {
      const Exchange exchange =
          TlsClient(path(site.certificate), version, nullptr, "X25519:P-256").get(site.port);
      CHECK_MESSAGE(exchange.failure.empty(), exchange.failure, "\n", nginx.log());
    }
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
