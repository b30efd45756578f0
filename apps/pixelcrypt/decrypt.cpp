#include "age/engine/keys.h"
#include "age/host/payload_cipher.h"
#include "api/handles.h"
#include "apps/common/input_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/age_files.h"

namespace pxc::app {
namespace {

age::FileKey fileKeyOf(const age::Input& input, const std::vector<std::string>& identityFiles) {
  std::optional<age::FileKey> key;
  if (input.stanzas().scrypt) {
    // A script that names an identity does not expect a prompt, nor the cost of scrypt.
    if (!identityFiles.empty())
      fail(PXC_ERROR_WRONG_KEY,
           "the file is encrypted with a passphrase, and not to an identity; leave out -i");
    key = age::FileKey::fromPassphrase(input, askPassphrase("The file's passphrase").view());
    if (!key) fail(PXC_ERROR_WRONG_KEY, "the passphrase is wrong");
    return std::move(*key);
  }
  if (identityFiles.empty())
    fail(PXC_ERROR_WRONG_KEY, "the file is encrypted to a public key; give its identity file with -i");
  offerIdentities(identityFiles, [&](ByteView identity) {
    key = age::FileKey::fromIdentity(input, identity);
    return key.has_value();
  });
  if (!key) fail(PXC_ERROR_WRONG_KEY, "no identity matches any of the file's recipients");
  return std::move(*key);
}

// Returns null if the file is for none of the identities in the vault.
std::unique_ptr<api::OnEngine<Key>> payloadKeyFromVault(const age::Input& input,
                                                        const std::vector<std::string>& paths) {
  const auto holders = vaultIdentitiesAmong(paths);
  if (holders.empty() || input.stanzas().scrypt) return nullptr;
  const EngineHandle handle = engineForVaultIdentity();
  const api::EnginePtr& engine = handle->engine;
  const api::Lock lock(engine->mutex);
  for (const auto& holder : holders) {
    try {
      return std::make_unique<api::OnEngine<Key>>(
          engine, age::EngineFileKey::unwrap(*engine->backend, input, age::identitiesOf(holder))
                      .payloadKey(input.nonce()));
    } catch (const Error& error) {
      if (error.status() != PXC_ERROR_WRONG_KEY || paths.size() == 1) throw;
    }
  }
  return nullptr;
}

age::ChunkOpener openerOn(const api::OnEngine<Key>& key) {
  return [&key](const age::ChunkNonce& nonce, ByteView sealed, MutableBytes plaintext) {
    const api::Lock lock(key.engine->mutex);
    return age::openChunk(*key.engine->backend, *key.object, nonce, sealed, Memory::host(plaintext.data()));
  };
}

// Anyone can encrypt to a public key, so plaintext must not get to control the terminal.
class TerminalText {
 public:
  void add(ByteView bytes) {
    if (text_.size() + bytes.size() > kMaxSize) refuse("more than 1 MiB");
    text_.append(bytes.begin(), bytes.end());
  }

  ByteView checked() const {
    std::string flat = text_;
    for (size_t at = 0; at < flat.size(); ++at) {
      if (flat[at] == '\n' || flat[at] == '\t' || flat.compare(at, 2, "\r\n") == 0) flat[at] = ' ';
    }
    if (printable(flat) != flat) refuse("binary data");
    return viewOf(text_);
  }

 private:
  static constexpr size_t kMaxSize = kMiB;

  [[noreturn]] static void refuse(const char* what) {
    fail(PXC_ERROR_ARGUMENT, "{} is not written to a terminal; name a file with -o, or use a pipe", what);
  }

  std::string text_;
};

}  // namespace

void decryptFile(const AgeOptions& options) {
  File file = openInput(options.input);
  OutputFile output(outputRequestOf(options, true));
  const age::RandomSource wholeFile = age::randomSourceOf(file);
  age::Input input([&](MutableBytes to) { return file.read(to); });
  const std::unique_ptr<api::OnEngine<Key>> engineKey = payloadKeyFromVault(input, options.identityFiles);
  const std::optional<age::FileKey> hostKey =
      engineKey ? std::nullopt : std::optional(fileKeyOf(input, options.identityFiles));
  const auto decryptTo = [&](const age::Sink& sink) {
    if (hostKey) return age::decrypt(input, wholeFile, *hostKey, sink);
    age::decrypt(
        input, wholeFile, [&] { return openerOn(*engineKey); }, sink);
  };

  if (isatty(output.file().descriptor()) != 0) {
    TerminalText text;
    decryptTo([&](ByteView bytes) { text.add(bytes); });
    return output.write(text.checked());
  }
  Progress progress("decrypting", mebibytes(input.chunksOffset() ? file.size().value_or(0) : 0), "MiB");
  uint64_t done = 0;
  decryptTo([&](ByteView bytes) {
    output.write(bytes);
    progress.update(mebibytes(done += bytes.size()));
  });
  output.commit();
}

}  // namespace pxc::app
