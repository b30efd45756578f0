// The files that encrypt, decrypt, pack and share take. No error repeats the path of a key's file, in case a
// key was typed in its place.
#pragma once

#include <functional>

#include "age/held_identity.h"
#include "age/identity_file.h"
#include "api/owners.h"
#include "apps/common/output_file.h"
#include "apps/pixelcrypt/commands.h"

namespace pxc::app {

// Both also refuse options that would read standard input twice.
OutputRequest outputRequestOf(const AgeOptions& options, bool isPrivate);
OutputRequest outputRequestOf(const SealingOptions& options);

Secret askPassphrase(const std::string& question, bool isNew = false);

// Returns those of -r and then those of -R.
std::vector<age::Recipient> recipientsOf(const RecipientOptions& options);

// Returns the identities of the paths that are pixelcrypt:NAME.
std::vector<std::shared_ptr<const age::HeldIdentity>> vaultIdentitiesAmong(
    const std::vector<std::string>& paths);
// Returns an engine for the keys that the vault unwraps: a GPU that protects them or else, with a warning,
// the CPU.
EngineHandle engineForVaultIdentity();

// Reads every path that is a file's, and then offers each identity until `take` returns true. Files under a
// passphrase come last, so that it is asked for only if it is needed.
void offerIdentities(const std::vector<std::string>& paths, const std::function<bool(ByteView)>& take);

}  // namespace pxc::app
