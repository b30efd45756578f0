#pragma once

#include <functional>
#include <optional>
#include <string>

#include "vault/client/control.h"

namespace pxc::vault {

constexpr uint32_t kDefaultWatchdog = 60;
constexpr const char* kGeneratedTypes =
    "aes-128, aes-192, aes-256, hmac-sha256, p256, p384, ed25519, x25519, rsa-2048, rsa-3072 or rsa-4096";

// Each command uses only some of the options.
struct CommandOptions {
  std::string store;
  std::optional<std::string> passphraseFile;
  std::optional<std::string> newPassphraseFile;
  std::optional<std::string> socket;
  std::string engine = "cuda";
  std::string gpu = "exclusive";
  std::string auditLog;
  std::optional<uint32_t> watchdog;
  std::optional<uint32_t> stopTimeout;
  std::string name;
  std::optional<std::string> pemFile;
  std::optional<std::string> aesFile;
  std::optional<std::string> hmacFile;
  std::optional<std::string> hmacSecretFile;
  std::string type;
  std::optional<std::string> user;
  std::optional<std::string> group;
  std::string certificateFile;
  std::string input;
  std::string output;
  bool readOnly = false;
  bool json = false;
  bool force = false;

  pxc_vault_options client() const { return {sizeof(pxc_vault_options), socket ? socket->c_str() : nullptr}; }
};

void initCommand(const CommandOptions& options);
void passwdCommand(const CommandOptions& options);
void serveCommand(const CommandOptions& options);
void stopCommand(Control& vault, const CommandOptions& options);

void importCommand(Control& vault, const CommandOptions& options);
void generateCommand(Control& vault, const CommandOptions& options);
void certificateCommand(Control& vault, const CommandOptions& options);
void deleteCommand(Control& vault, const CommandOptions& options);
void grantCommand(Control& vault, const CommandOptions& options);
void revokeCommand(Control& vault, const CommandOptions& options);

void encryptCommand(Control& vault, const CommandOptions& options);
void decryptCommand(Control& vault, const CommandOptions& options);

void publicCommand(Control& vault, const CommandOptions& options);
void referenceCommand(Control& vault, const CommandOptions& options);
void listCommand(Control& vault, const CommandOptions& options);
void statusCommand(Control& vault, const CommandOptions& options);
void metricsCommand(Control& vault, const CommandOptions& options);

// Retries `stop` for a while, since a shielded program's connection outlasts it by a moment. Returns false if
// it never succeeded.
bool stopWithGracePeriod(const std::function<bool()>& stop);
std::string refusalToStop(uint32_t shielded);

// Returns a name such as "rsa-2048".
std::string typeNameOf(const KeyDescription& key);

}  // namespace pxc::vault
