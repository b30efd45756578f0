#include "apps/pixelcrypt/age_files.h"

#include <algorithm>

#include "age/engine/keys.h"
#include "age/host/identities.h"
#include "apps/common/input_file.h"
#include "apps/common/secret_input.h"
#include "apps/common/terminal.h"
#include "vault/client/identity.h"

namespace pxc::app {
namespace {

std::string nameAmong(const char* kind, size_t index, size_t count) {
  return count == 1 ? fmt::format("the {}", kind) : fmt::format("{} {}", kind, index + 1);
}

// Adds the name to any error. A key that cannot be read counts as a missing key.
template <typename Action>
auto usingKey(const std::string& name, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.status() == PXC_ERROR_IO) throw Error(PXC_ERROR_WRONG_KEY, error.what());
    fail(error.status(), "cannot use {}: {}", name, error.what());
  }
}

std::vector<age::Recipient> readRecipientsFile(const std::string& path, const std::string& name) {
  if (vault::namesVaultKey(path)) return {vault::findIdentity(path)->recipient()};
  Bytes contents(age::kMaxRecipientsFileSize + 1);
  contents.resize(openInput(path, name).read(contents));
  return age::parseRecipientsFile(contents);
}

struct LockedIdentities {
  std::string name;
  std::string path;
  Bytes file;
};

std::vector<std::string> allInputs(std::vector<std::string> inputs, const RecipientOptions& options) {
  inputs.insert(inputs.end(), options.recipientsFiles.begin(), options.recipientsFiles.end());
  if (std::ranges::count(inputs, "-") + std::ranges::count(inputs, "/dev/stdin") > 1)
    fail(PXC_ERROR_ARGUMENT,
         "standard input can hold the keys or the data, but only one file; name the others");
  return inputs;
}

}  // namespace

OutputRequest outputRequestOf(const AgeOptions& options, bool isPrivate) {
  std::vector<std::string> inputs = options.identityFiles;
  inputs.push_back(options.input);
  return {options.output, isPrivate, options.force, allInputs(std::move(inputs), options)};
}

OutputRequest outputRequestOf(const SealingOptions& options) {
  const Files& files = options.files;
  return {files.output, false, files.force, allInputs({files.input, files.key}, options)};
}

Secret askPassphrase(const std::string& question, bool isNew) {
  return passphraseFrom(std::nullopt, {question, isNew, nullptr})();
}

std::vector<age::Recipient> recipientsOf(const RecipientOptions& options) {
  std::vector<age::Recipient> all;
  for (size_t at = 0; at < options.recipients.size(); ++at) {
    const std::string& text = options.recipients[at];
    all.push_back(usingKey(nameAmong("recipient", at, options.recipients.size()), [&] {
      return vault::namesVaultKey(text) ? vault::findIdentity(text)->recipient()
                                        : age::parseRecipient(viewOf(text));
    }));
  }
  for (size_t at = 0; at < options.recipientsFiles.size(); ++at) {
    const std::string name = nameAmong("recipients file", at, options.recipientsFiles.size());
    const auto more = usingKey(name, [&] { return readRecipientsFile(options.recipientsFiles[at], name); });
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

std::vector<std::shared_ptr<const age::HeldIdentity>> vaultIdentitiesAmong(
    const std::vector<std::string>& paths) {
  std::vector<std::shared_ptr<const age::HeldIdentity>> identities;
  for (const std::string& path : paths) {
    if (vault::namesVaultKey(path)) identities.push_back(vault::findIdentity(path));
  }
  return identities;
}

EngineHandle engineForVaultIdentity() {
  try {
    return createEngine("auto", nullptr, age::payloadCipher().name);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNAVAILABLE && error.status() != PXC_ERROR_UNPROTECTED) throw;
    warn("no GPU here can protect this file's key, so it is in host memory; the identity stays in the vault");
    return createEngine("cpu", nullptr, nullptr, PXC_ALLOW_UNPROTECTED);
  }
}

void offerIdentities(const std::vector<std::string>& paths, const std::function<bool(ByteView)>& take) {
  std::vector<age::IdentityFile> plain;
  std::vector<LockedIdentities> locked;
  for (size_t at = 0; at < paths.size(); ++at) {
    if (vault::namesVaultKey(paths[at])) continue;
    const std::string name = nameAmong("identity file", at, paths.size());
    usingKey(name, [&] {
      const Secret contents = readSecretFile(paths[at], name.c_str(), age::kMaxIdentityFileSize);
      if (std::optional<Bytes> file = age::encryptedIdentityFile(contents.view())) {
        locked.push_back({name, paths[at] == "-" ? name : paths[at], std::move(*file)});
      } else {
        plain.emplace_back(contents.view());
      }
    });
  }
  const auto offer = [&](const age::IdentityFile& file) {
    return std::ranges::any_of(file.identities(), take);
  };
  if (std::ranges::any_of(plain, offer)) return;
  for (const LockedIdentities& next : locked) {
    const auto ask = [&] { return askPassphrase("The passphrase of " + next.path); };
    if (offer(usingKey(next.name, [&] { return age::decryptIdentityFile(next.file, ask); }))) return;
  }
}

}  // namespace pxc::app
