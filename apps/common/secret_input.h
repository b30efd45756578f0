// Passphrases and key files, read straight into locked memory without staying in the page cache.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/secret.h"

namespace pxc::app {

struct PassphrasePrompt {
  std::string question;
  bool isNew = false;                        // asks twice
  const char* option = "--passphrase-file";  // the flag to suggest if there is no terminal, or null
};

// Reads from the file, where "-" is standard input, or else from the terminal.
std::function<Secret()> passphraseFrom(const std::optional<std::string>& file,
                                       const PassphrasePrompt& prompt);

// Reads at most `maxSize` + 1 bytes, so that the caller can detect a larger file.
Secret readSecretFile(const std::string& path, const char* name, size_t maxSize);

}  // namespace pxc::app
