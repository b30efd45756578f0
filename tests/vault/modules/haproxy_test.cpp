#include <csignal>
#include <future>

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

TEST_CASE_FIXTURE(VaultForHaproxy,
                  "with ssl-mode-async, one thread serves others while its handshakes wait for the vault") {
  grantKeys();
  const uint16_t plainPort = freePort();
  must(
      fmt::format("sed -i 's/nbthread 2/nbthread 1\\n  ssl-mode-async/; s/maxconn 100/&\\n  ulimit-n 1000/; "
                  "s/^frontend site/&\\n  bind 127.0.0.1:{}/' haproxy.cfg",
                  plainPort));
  // Without insecure-fork-wanted, HAProxy forbids new threads, and each signature is waited for.
  must(withProvider("haproxy -D -f haproxy.cfg -p pid"));
  checkServes();
  must(
      "sed -i 's/ssl-mode-async/&\\n  insecure-fork-wanted/' haproxy.cfg && kill $(cat pid) && while ls "
      "/proc/$(cat pid)/fd/* &>/dev/null; do sleep 0.05; done");
  must(withProvider("haproxy -D -f haproxy.cfg -p pid"));
  checkServes();
  REQUIRE(kill(daemon().id(), SIGSTOP) == 0);
  REQUIRE(eventually([&] {
    return run(fmt::format("! grep -L '^State:.T' /proc/{}/task/*/status | grep -q .", daemon().id()))
               .status == 0;
  }));
  std::vector<std::future<Exchange>> visits(20);
  for (auto& each : visits) each = std::async(std::launch::async, [this] { return visit("rsa"); });
  // Each handshake that has paused has a descriptor.
  CHECK(eventually(
      [&] { return run("(($(ls -l /proc/$(cat pid)/fd | grep -c eventfd) >= 20))").status == 0; }));
  CHECK(run(fmt::format(
                "exec 3<>/dev/tcp/127.0.0.1/{}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; timeout 2 cat <&3",
                plainPort))
            .says("worker"));
  REQUIRE(kill(daemon().id(), SIGCONT) == 0);
  for (auto& each : visits) {
    const Exchange exchange = each.get();
    CHECK_MESSAGE(exchange.answer.find("worker") != std::string::npos, exchange.failure);
  }
}

TEST_CASE_FIXTURE(VaultForHaproxy,
                  "two vaults serve copies of one store behind a load balancer, which outlasts either") {
  must("cp store copy");
  const auto replica = start(pipedPassphrase() +
                             "exec pixelcrypt-vault serve --store copy --read-only --engine software "
                             "--passphrase-file - --socket $PWD/second.sock");
  REQUIRE(eventually([&] { return run("pixelcrypt-vault status --socket $PWD/second.sock").status == 0; }));
  CHECK(
      run("pixelcrypt-vault delete --name ec --socket $PWD/second.sock").says("serves its store read-only"));
  CHECK(read("copy") == read("store"));
  configureProvider(ProviderOrder::DefaultFirst, "deadline_ms = 2000");
  must("sed s/vault.sock/second.sock/ provider.cnf >second.cnf");
  std::string backend;
  std::vector<std::unique_ptr<Process>> servers;
  for (const char* configuration : {"provider.cnf", "second.cnf"}) {
    const uint16_t own = freePort();
    const std::string file = fmt::format("{}.cfg", own);
    write(file, viewOf(fmt::format("global\n  maxconn 100\nfrontend site\n  mode http\n  timeout client 1m\n "
                                   " bind 127.0.0.1:{} ssl crt ec.pem\n  http-request return\n",
                                   own)));
    servers.push_back(start(fmt::format("OPENSSL_CONF=$PWD/{} exec haproxy -db -f {}", configuration, file)));
    REQUIRE(awaitListener(own));
    backend += fmt::format("  server s{0} 127.0.0.1:{0} check check-ssl verify none inter 1s fall 2\n", own);
  }
  write("balancer.cfg",
        viewOf(fmt::format("global\n  maxconn 100\nlisten site\n  bind 127.0.0.1:{}\n  timeout connect 5s\n  "
                           "timeout check 3s\n  timeout client 1m\n  timeout server 1m\n{}",
                           port, backend)));
  const auto balancer = start("exec haproxy -db -f balancer.cfg -p pid");
  REQUIRE(awaitListener(port));
  for (int i = 0; i < 4; ++i) CHECK_MESSAGE(visit().failure.empty(), balancer->output());
  for (const char* socket : {"vault.sock", "second.sock"})
    CHECK(!must(fmt::format("pixelcrypt-vault metrics --socket $PWD/{}", socket))
               .says("operation=\"sign-ecdsa\",outcome=\"done\"} 0"));
  stopDaemon();
  REQUIRE(eventually([&] { return balancer->output().find("is DOWN") != std::string::npos; }));
  for (int i = 0; i < 4; ++i) CHECK_MESSAGE(visit().failure.empty(), balancer->output());
  must("pixelcrypt-vault stop --socket $PWD/second.sock");
}

TEST_SUITE_END();

}  // namespace pxc::test
