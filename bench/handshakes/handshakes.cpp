// Full TLS 1.3 handshakes a second, with a key in the vault and with the same key in a file.
#include <atomic>
#include <deque>
#include <thread>

#include "tests/vault/modules/nginx.h"
#include "tests/vault/modules/tls_client.h"

namespace pxc::test {
namespace {

using Seconds = std::chrono::duration<double>;

double handshakeRate(const std::deque<TlsClient>& clients, const Nginx& nginx, uint16_t port,
                     Seconds length) {
  std::atomic<uint64_t> completed = 0;
  std::atomic<bool> failed = false;
  std::vector<std::string> failures(clients.size());
  std::vector<std::jthread> threads;
  for (size_t i = 0; i < clients.size(); ++i) {
    threads.emplace_back([&, i](const std::stop_token& stop) {
      while (!stop.stop_requested() && !failed) {
        failures[i] = clients[i].exchange(port).failure;
        if (!failures[i].empty()) failed = true;
        ++completed;
      }
    });
  }
  // Meanwhile the clients fill OpenSSL's caches, and the workers connect to the vault.
  eventually([&] { return completed >= 4 * clients.size() || failed; });
  const auto start = std::chrono::steady_clock::now();
  const uint64_t before = completed;
  std::this_thread::sleep_for(length);
  const double rate =
      static_cast<double>(completed - before) / Seconds(std::chrono::steady_clock::now() - start).count();

  for (std::jthread& thread : threads) thread.request_stop();
  threads.clear();
  for (const std::string& failure : failures) REQUIRE_MESSAGE(failure.empty(), failure, "\n", nginx.log());
  return rate;
}

}  // namespace

TEST_CASE_FIXTURE(VaultForNginx, "handshakes a second") {
  if (runsAsRoot())
    must(fmt::format(
        "pixelcrypt-vault grant --name rsa --user {0} && pixelcrypt-vault grant --name ec --user {0}",
        kWorkerUser));
  const unsigned cores = std::thread::hardware_concurrency();
  const Seconds length(std::string_view(backendName()) == "cuda" ? 2.0 : 0.25);

  fmt::print("Full TLS 1.3 handshakes a second, with X25519. nginx and its clients share {} cores.\n", cores);
  fmt::print("{:<10}{:>8}{:>9}{:>11}{:>10}\n", "key", "workers", "clients", "vault key", "file key");
  // A worker waits for each signature, so only more workers can keep more of them under way.
  for (const unsigned workers : cores >= 8 ? std::vector{1U, 8U, 64U} : std::vector{1U, 4U}) {
    for (const auto& [name, title] :
         {std::pair<std::string, const char*>{"rsa", "RSA-2048"}, {"ec", "P-256"}}) {
      const Nginx nginx(*this, {{name + ".crt", name + ".ref"}, {name + ".crt", name + ".key"}}, workers);
      std::deque<TlsClient> clients;
      while (clients.size() < 2 * workers + 6)
        clients.emplace_back(path(name + ".crt"), TLS1_3_VERSION, nullptr, "X25519");
      const double withVault = handshakeRate(clients, nginx, nginx.sites()[0].port, length);
      const double withFile = handshakeRate(clients, nginx, nginx.sites()[1].port, length);
      fmt::print("{:<10}{:>8}{:>9}{:>11.0f}{:>10.0f}\n", title, workers, clients.size(), withVault, withFile);
    }
  }
}

}  // namespace pxc::test
