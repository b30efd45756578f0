#include "tests/vault/modules/nginx.h"

#include <algorithm>
#include <csignal>

#include "tests/vault/modules/tls_client.h"

namespace pxc::test {

Nginx::Nginx(const VaultWithKeys& vault, std::vector<Site> sites, unsigned workers, std::string directives)
    : vault_(vault), sites_(std::move(sites)), workers_(workers), directives_(std::move(directives)) {
  for (Site& site : sites_) {
    do site.port = freePort();
    while (std::ranges::count(sites_, site.port, &Site::port) > 1);
  }
  writeConfiguration();
  // The PKCS#11 module has only the environment to find the daemon by.
  const std::string environment = directives_.empty() ? "" : "PIXELCRYPT_VAULT_SOCKET=$PWD/vault.sock ";
  master_ = vault_.start(
      "exec " + VaultWithKeys::withProvider(environment + "nginx -e stderr -p $PWD -c $PWD/nginx.conf"));
  awaitWorkers();
}

void Nginx::writeConfiguration() {
  std::string text = runsAsRoot() ? fmt::format("user {} nogroup;\n", kWorkerUser) : "";
  text += directives_ + fmt::format(R"(
daemon off;
worker_processes {};
pid nginx.pid;
lock_file nginx.lock;
error_log stderr notice;
events {{}}
http {{
  access_log off;
  ssl_protocols TLSv1.2 TLSv1.3;
  ssl_session_tickets off;
)",
                                    workers_);
  for (const char* use : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"})
    text += fmt::format("  {}_temp_path nginx-temporary;\n", use);
  ++configuration_;
  for (const Site& site : sites_) {
    text += fmt::format(R"(  server {{
    listen 127.0.0.1:{} ssl reuseport;
    ssl_certificate {};
    ssl_certificate_key {};
    return 200 "worker $pid of configuration {}";
  }}
)",
                        site.port, site.certificate, site.key, configuration_);
  }
  vault_.write("nginx.conf", viewOf(text + "}\n"));
}

size_t Nginx::timesLogged(std::string_view text) const {
  const std::string all = log();
  size_t times = 0;
  for (size_t at = all.find(text); at != std::string::npos; at = all.find(text, at + 1)) ++times;
  return times;
}

void Nginx::reload() {
  writeConfiguration();
  REQUIRE(kill(master_->id(), SIGHUP) == 0);
  awaitWorkers();
}

void Nginx::awaitWorkers() const {
  const auto failed = [&] { return timesLogged("[emerg]") > 0; };
  const bool ready = eventually([&] {
    return failed() || (timesLogged("start worker process ") == configuration_ * workers_ &&
                        timesLogged("exited with code 0") == (configuration_ - 1) * workers_);
  });
  REQUIRE_MESSAGE((ready && !failed()), log());
}

}  // namespace pxc::test
