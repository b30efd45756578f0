#pragma once

#include <functional>
#include <optional>
#include <string>

#include "vault/client/control.h"

namespace pxc::vault {

// Each command uses only some of the options.
struct CommandOptions {
  std::string store;
  std::optional<std::string> passphraseFile;
  std::optional<std::string> newPassphraseFile;
  std::optional<std::string> socket;
  std::string engine = "cuda";
  std::string auditLog;
  uint32_t watchdog = 60;
  std::optional<uint32_t> stopTimeout;
  std::string name;
  std::optional<std::string> pemFile;
  std::optional<std::string> aesFile;
  std::string type;
  std::optional<std::string> user;
  std::optional<std::string> group;
  std::string certificateFile;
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
