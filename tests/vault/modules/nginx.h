// An unmodified nginx that keeps all of its files in the sandbox.
#pragma once

#include "tests/vault/modules/vault_with_keys.h"

namespace pxc::test {

// Where the tests run as root, so does nginx's master, and its workers run as this user.
constexpr const char* kWorkerUser = "nobody";

struct VaultForNginx : VaultWithKeys {
  VaultForNginx() : VaultWithKeys({"nginx"}) {}
};

struct Site {
  std::string certificate;
  std::string key;
  uint16_t port = 0;
};

// Each site answers every request with "worker PID of configuration N".
class Nginx {
 public:
  // It chooses the sites' ports, and waits until they are open.
  Nginx(const VaultWithKeys& vault, std::vector<Site> sites, unsigned workers, std::string directives = "");

  const std::vector<Site>& sites() const { return sites_; }
  // Waits until every worker of the old configuration is gone.
  void reload();
  std::string log() const { return master_->output(); }

 private:
  void writeConfiguration();
  size_t timesLogged(std::string_view text) const;
  void awaitWorkers() const;

  const VaultWithKeys& vault_;
  std::vector<Site> sites_;
  unsigned workers_;
  std::string directives_;  // of the main context
  size_t configuration_ = 0;
  std::unique_ptr<Process> master_;
};

}  // namespace pxc::test
