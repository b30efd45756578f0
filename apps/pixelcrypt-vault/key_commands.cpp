#include <grp.h>

#include <algorithm>
#include <map>

#include "age/host/identities.h"
#include "apps/common/secret_input.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-vault/commands.h"
#include "base/key_file/key_file.h"
#include "vault/algorithms/aes.h"
#include "vault/algorithms/curve25519.h"
#include "vault/algorithms/hmac.h"
#include "vault/algorithms/import.h"
#include "vault/algorithms/pem.h"

namespace pxc::vault {
namespace {

struct NewKeyType {
  pxc_vault_key_type type;
  uint32_t bits;
};

NewKeyType newKeyTypeOf(std::string_view text) {
  static const std::map<std::string, NewKeyType> kTypes = {{"aes128", {PXC_VAULT_AES, 128}},
                                                           {"aes192", {PXC_VAULT_AES, 192}},
                                                           {"aes256", {PXC_VAULT_AES, 256}},
                                                           {"p256", {PXC_VAULT_P256, 256}},
                                                           {"ecp256", {PXC_VAULT_P256, 256}},
                                                           {"ecdsap256", {PXC_VAULT_P256, 256}},
                                                           {"prime256v1", {PXC_VAULT_P256, 256}},
                                                           {"secp256r1", {PXC_VAULT_P256, 256}},
                                                           {"rsa2048", {PXC_VAULT_RSA, 2048}},
                                                           {"rsa3072", {PXC_VAULT_RSA, 3072}},
                                                           {"p384", {PXC_VAULT_P384, 384}},
                                                           {"ecp384", {PXC_VAULT_P384, 384}},
                                                           {"ecdsap384", {PXC_VAULT_P384, 384}},
                                                           {"secp384r1", {PXC_VAULT_P384, 384}},
                                                           {"ed25519", {PXC_VAULT_ED25519, 256}},
                                                           {"x25519", {PXC_VAULT_X25519, 256}},
                                                           {"hmacsha256", {PXC_VAULT_HMAC_SHA256, 256}},
                                                           {"rsa4096", {PXC_VAULT_RSA, 4096}}};
  std::string plain;
  for (const unsigned char letter : text) {
    if (letter != '-' && letter != '_' && letter != ':') plain += static_cast<char>(std::tolower(letter));
  }
  if (const auto found = kTypes.find(plain); found != kTypes.end()) return found->second;
  if (plain == "rsa1024")
    fail(PXC_ERROR_ARGUMENT, "rsa-1024 is too weak for a new key; use rsa-2048 or more");
  fail(PXC_ERROR_ARGUMENT, "the type must be {}", kGeneratedTypes);
}

Secret symmetricKeyFileAt(const std::string& path) {
  Secret contents = app::readSecretFile(path, "the key file", kMaxKeyFileSize);
  if (contents.view().size() > kMaxKeyFileSize)
    fail(PXC_ERROR_LIMIT, "the key file is too large; is it the right file?");
  if (!pemBlocksIn(contents.view()).empty())
    fail(PXC_ERROR_ARGUMENT,
         "the key file is PEM, and so not a symmetric key; import it without --aes or --hmac");
  return contents;
}

KeyFile keyFileAt(const std::string& path, const char* hint) {
  const Secret contents = symmetricKeyFileAt(path);
  try {
    return KeyFile::parse(contents.view());
  } catch (const Error& error) {
    fail(error.status(), "cannot use the key file: {}{}", error.what(), hint);
  }
}

// Editors end a line of text, but a key of random bytes may end in any byte.
ClearKey hmacSecretIn(const std::string& path) {
  const Secret contents = symmetricKeyFileAt(path);
  ByteView line = contents.view();
  for (const uint8_t ending : {'\n', '\r'}) {
    if (!line.empty() && line.back() == ending) line = line.first(line.size() - 1);
  }
  const bool isText = std::ranges::all_of(line, [](uint8_t byte) { return byte >= ' ' && byte <= '~'; });
  return clearHmacKey(isText ? line : contents.view());
}

ClearKey symmetricKeyIn(const std::string& path, bool isHmac) {
  const KeyFile file = keyFileAt(path, isHmac ? "; --hmac-secret takes text, or bytes of any size" : "");
  if (file.keys().size() > 1)
    app::say(fmt::format("the key file has {} keys; using the first", file.keys().size()));
  const ByteView key = file.keys().front().secret;
  if (isHmac) return clearHmacKey(key);
  return {PXC_VAULT_AES, aesBinding(static_cast<uint32_t>(8 * key.size())), Secret::copyOf(key)};
}

// Returns nothing if the file is neither an identity nor an age file, which may hold one.
std::optional<age::IdentityFile> identitiesIn(ByteView file, const PassphraseSource& passphrase) {
  if (file.size() > age::kMaxIdentityFileSize) return std::nullopt;
  if (const std::optional<Bytes> locked = age::encryptedIdentityFile(file))
    return age::decryptIdentityFile(*locked, passphrase);
  try {
    return age::IdentityFile(file);
  } catch (const Error& error) {
    if (std::ranges::search(file, viewOf("AGE-")).empty() || !pemBlocksIn(file).empty()) return std::nullopt;
    fail(error.status(), "cannot use the identity file: {}", error.what());
  }
}

ClearKey privateKeyIn(const std::string& path, const std::optional<std::string>& passphraseFile) {
  if (path == "-" && passphraseFile == "-")
    fail(PXC_ERROR_ARGUMENT,
         "standard input cannot give both the key and its passphrase; give one as <(COMMAND)");
  const Secret file = app::readSecretFile(path, "the key file", kMaxKeyFileSize);
  const PassphraseSource passphrase = app::passphraseFrom(passphraseFile, {"The passphrase of the key"});
  const std::optional<age::IdentityFile> identities = identitiesIn(file.view(), passphrase);
  if (!identities) return importKey(file.view(), passphrase);
  if (identities->identities().size() > 1)
    fail(PXC_ERROR_FORMAT, "the file holds {} identities; put each into a file of its own",
         identities->identities().size());
  return clearCurve25519Key(PXC_VAULT_X25519, identities->identities().front());
}

KeyDescription putInVault(Control& vault, const std::string& name, const ClearKey& key) {
  return vault.import(name, key.type, key.binding, key.material.view(), key.publicKey);
}

uint32_t groupIdOf(const std::string& name) {
  if (const auto id = numericId(name)) return *id;
  const group* found = getgrnam(name.c_str());  // NOLINT(concurrency-mt-unsafe): there is no other thread
  if (found == nullptr) fail(PXC_ERROR_ARGUMENT, "there is no group '{}'; give a name or a number", name);
  return found->gr_gid;
}

std::pair<Grantee, uint32_t> granteeOf(const CommandOptions& options) {
  if (options.user) return {Grantee::User, userIdOf(*options.user)};
  if (options.group) return {Grantee::Group, groupIdOf(*options.group)};
  fail(PXC_ERROR_ARGUMENT, "give --user or --group");
}

}  // namespace

void importCommand(Control& vault, const CommandOptions& options) {
  const std::optional<std::string>& keyFile = options.hmacFile ? options.hmacFile : options.aesFile;
  const std::optional<std::string>& otherFile = options.pemFile ? options.pemFile : options.hmacSecretFile;
  if (!keyFile && !otherFile)
    fail(PXC_ERROR_ARGUMENT, "give a PEMFILE, --aes KEYFILE, --hmac KEYFILE or --hmac-secret FILE");
  // A missing daemon should be found before a passphrase is typed.
  vault.status();
  const std::string path = keyFile.value_or(otherFile.value_or(""));
  const KeyDescription key = putInVault(vault, options.name,
                                        keyFile           ? symmetricKeyIn(path, options.hmacFile.has_value())
                                        : options.pemFile ? privateKeyIn(path, options.passphraseFile)
                                                          : hmacSecretIn(path));
  app::say(fmt::format("imported {} as '{}'{}", typeNameOf(key), key.name,
                       path == "-" ? "" : "; the file still holds the key"));
}

void generateCommand(Control& vault, const CommandOptions& options) {
  const auto [type, bits] = newKeyTypeOf(options.type);
  const auto generate = algorithmOf(type).generateInClient;
  const bool onHost = generate != nullptr;
  // Finding primes takes seconds, which a missing daemon should not cost.
  if (onHost) vault.status();
  const KeyDescription key =
      onHost ? putInVault(vault, options.name, generate(bits)) : vault.generate(options.name, type, bits);
  app::say(fmt::format("generated {} as '{}'{}", typeNameOf(key), key.name,
                       onHost ? ", on the host, and wiped it there" : ""));
}

void deleteCommand(Control& vault, const CommandOptions& options) { vault.remove(options.name); }

void grantCommand(Control& vault, const CommandOptions& options) {
  const auto [grantee, id] = granteeOf(options);
  vault.grant(options.name, grantee, id);
}

void revokeCommand(Control& vault, const CommandOptions& options) {
  const auto [grantee, id] = granteeOf(options);
  vault.revoke(options.name, grantee, id);
}

}  // namespace pxc::vault
