// A sandbox with a store and its daemon. The engine is cuda if that is the backend under test, else software.
#pragma once

#include <pixelcrypt/vault.h>

#include <csignal>

#include "tests/support/sandbox.h"

namespace pxc::test {

using VaultHandle = Owned<pxc_vault, pxc_vault_destroy>;

// While it lasts, PIXELCRYPT_VAULT_SOCKET names its socket, here and in the commands that it runs. Other
// users can enter its folder. It has the files "store", "vault.sock" and "audit.log".
class RunningVault : public Sandbox {
 public:
  static constexpr std::string_view kPassphrase = "plum-Quartz-7419-heron-Vex";
  // Goes in front of a command that has "--passphrase-file -".
  static std::string pipedPassphrase() { return fmt::format("echo '{}' | ", kPassphrase); }
  static const char* engineName();
  // Whether PIXELCRYPT_TEST_GPU is "shared", which the daemon's --gpu then is too.
  static bool sharesGpu();

  enum class Start { Now, Later };
  explicit RunningVault(Start when = Start::Now);
  ~RunningVault() override;

  // Returns once it is ready. Skips the suite if cuda has no device.
  void startDaemon(std::string_view options = "");
  // Like must(), but it skips the suite if cuda has no device.
  Outcome mustRunEngine(const std::string& command) const;
  // Requires a clean exit after SIGTERM.
  Outcome stopDaemon(int signal = SIGTERM);
  void restartDaemon();
  Process& daemon() const { return *daemon_; }

  std::string socket() const { return path("vault.sock"); }
  // A deadline of 0 means the default.
  VaultHandle connect(uint64_t deadlineMs = 0) const;

  // Each returns the key's id. The type is as `pixelcrypt-vault generate` takes it.
  pxc_vault_key generate(const std::string& type, const std::string& name) const;
  pxc_vault_key import(const std::string& file, const std::string& name) const;
  pxc_vault_key_info find(const std::string& name) const;

 private:
  void skipIfWithoutDevice(const std::string& said) const;

  std::unique_ptr<Process> daemon_;
};

}  // namespace pxc::test
