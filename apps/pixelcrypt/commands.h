// The subcommands. Each throws on failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/common/files.h"
#include "frames/jpeg_encoder.h"

namespace pxc::app {

struct RecipientOptions {
  std::vector<std::string> recipients;
  std::vector<std::string> recipientsFiles;

  bool hasRecipients() const { return !recipients.empty() || !recipientsFiles.empty(); }
};

// The options of encrypt, of which decrypt has the first four.
struct AgeOptions : RecipientOptions {
  std::string input = "-";
  std::string output = "-";
  bool force = false;
  std::vector<std::string> identityFiles;
  bool usesPassphrase = false;
  bool armour = false;
};

struct CipherOptions {
  Files files;
  std::string direction;
  std::string cipher;
  std::optional<std::string> iv;
  std::string aad;
  bool noPadding = false;
  uint64_t sectorSize = 0;
  std::string backend = "auto";
  std::string variant;
};

struct SealingOptions : RecipientOptions {
  Files files;
};

struct PackOptions : SealingOptions {
  std::optional<std::string> codec;
  std::optional<int> quality;
  bool salvage = false;
};

struct UnpackOptions {
  TitleFiles files;
  bool salvage = false;
};

void listDevices(bool json);
void generateKey(const std::string& path, size_t bits);
void generateIdentity(const std::string& path);
void encryptFile(const AgeOptions& options);
void decryptFile(const AgeOptions& options);
void runCipher(const CipherOptions& options);
void pack(const PackOptions& options);
void share(const SealingOptions& options);
void unpack(const UnpackOptions& options);
void printInfo(const std::vector<std::string>& inputs, bool json);
void showPixels(const std::optional<std::string>& path);

}  // namespace pxc::app
