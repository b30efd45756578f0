// Passphrases and key files, read straight into locked memory and past the page cache.
#pragma once

#include <optional>
#include <string>

#include "vault/algorithms/passphrase.h"

namespace pxc::vault {

struct PassphrasePrompt {
  std::string question;
  bool isNew = false;                        // asks twice
  const char* option = "--passphrase-file";  // that gives it without a terminal
};

// From the file, where "-" is standard input, or else from the terminal.
PassphraseSource passphraseFrom(const std::optional<std::string>& file, const PassphrasePrompt& prompt);

// Stops one byte past `maxSize`.
Secret readSecretFile(const std::string& path, const char* name, size_t maxSize);

}  // namespace pxc::vault
