#include <csignal>

#include "tests/vault/modules/tls_client.h"
#include "tests/vault/modules/vault_with_keys.h"

namespace pxc::test {
namespace {

// As in Debian's configuration, its workers enter an empty chroot and give up root.
struct VaultForHaproxy : VaultWithKeys {
  VaultForHaproxy() : VaultWithKeys({"haproxy"}) {
    if (!runsAsRoot()) skipSuite("only root can enter a chroot");
    while (rsaPort == port) rsaPort = freePort();
    must("mkdir jail && cat rsa.crt rsa.ref >rsa.pem && cat ec.crt ec.ref >ec.pem");
    write("haproxy.cfg", viewOf(fmt::format(R"(global
  chroot {}
  user nobody
  group nogroup
  nbthread 2
  maxconn 100
defaults
  mode http
  timeout client 1m
frontend site
  bind 127.0.0.1:{} ssl crt ec.pem
  bind 127.0.0.1:{} ssl crt rsa.pem
  http-request return status 200 content-type text/plain string worker
)",
                                            path("jail").native(), port, rsaPort)));
  }
  ~VaultForHaproxy() override { run("kill $(cat pid)"); }

  void grantKeys() const {
    must("for name in rsa ec; do pixelcrypt-vault grant --name $name --user nobody; done");
  }
  Exchange visit(const std::string& key = "ec") const {
    return TlsClient(path(key + ".crt"), TLS1_3_VERSION).get(key == "ec" ? port : rsaPort);
  }
  void checkServes() const {
    for (const char* key : {"ec", "rsa", "ec", "rsa"}) {
      const Exchange exchange = visit(key);
      CHECK_MESSAGE(exchange.answer.find("worker") != std::string::npos, exchange.failure);
    }
  }

  const uint16_t port = freePort();
  uint16_t rsaPort = port;
};

}  // namespace

TEST_SUITE_BEGIN("vault/modules/haproxy");

TEST_CASE_FIXTURE(VaultForHaproxy,
                  "a jailed worker signs as its own user, and a reload follows a restart of the daemon") {
  const auto master = start("exec " + withProvider("haproxy -W -f haproxy.cfg -p pid"));
  REQUIRE_MESSAGE(awaitListener(port), master->output());
  // From 3.1 on, the worker loads the keys itself, as root.
  if (must("haproxy -v").says("version 2.")) CHECK(visit().failure == "tlsv1 alert internal error");
  grantKeys();
  checkServes();

  restartDaemon();
  const auto began = std::chrono::steady_clock::now();
  CHECK(visit().failure == "tlsv1 alert internal error");
  CHECK(std::chrono::steady_clock::now() - began < std::chrono::seconds(8));
  REQUIRE(kill(master->id(), SIGUSR2) == 0);
  REQUIRE(eventually([&] { return master->output().find("exited with code 0") != std::string::npos; }));
  checkServes();
}

TEST_CASE_FIXTURE(VaultForHaproxy, "a jailed daemon signs after its parent has gone") {
  grantKeys();
  must(withProvider("haproxy -D -f haproxy.cfg -p pid"));
  checkServes();
}

TEST_SUITE_END();

}  // namespace pxc::test
