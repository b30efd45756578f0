#include "age/armour.h"
#include "age/host/payload_cipher.h"
#include "apps/common/input_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/age_files.h"

namespace pxc::app {
namespace {

age::Header newHeader(const age::FileKey& key, const AgeOptions& options) {
  if (options.usesPassphrase) {
    return key.headerFor(askPassphrase("A passphrase for the file", true).view(),
                         age::ScryptStanza::kDefaultWorkFactor);
  }
  std::vector<age::Recipient> recipients = recipientsOf(options);
  for (const auto& identity : vaultIdentitiesAmong(options.identityFiles))
    recipients.push_back(identity->recipient());
  offerIdentities(options.identityFiles, [&](ByteView identity) {
    recipients.push_back(age::recipientOf(identity));
    return false;
  });
  return key.headerFor(recipients);
}

}  // namespace

void encryptFile(const AgeOptions& options) {
  if (!options.usesPassphrase && !options.hasRecipients() && options.identityFiles.empty()) {
    fail(PXC_ERROR_ARGUMENT,
         "say who may decrypt it, with -r, -R, -i or -p; 'pixelcrypt keygen --identity' makes a key pair");
  }
  // A passphrase that is typed after -p would be taken for the input's path.
  File input = openInput(options.input, options.usesPassphrase ? "the input file" : "");
  OutputFile output(outputRequestOf(options, false));
  if (!options.armour && isatty(output.file().descriptor()) != 0)
    fail(PXC_ERROR_ARGUMENT,
         "binary data is not written to a terminal; add -a, name a file with -o, or use a pipe");

  const age::FileKey key = age::FileKey::generate();
  const age::Header header = newHeader(key, options);
  age::ArmourWriter armour([&](ByteView text) { output.write(text); });
  const bool isOnScreen = isatty(output.file().descriptor()) != 0 || isatty(input.descriptor()) != 0;
  Progress progress("encrypting", mebibytes(input.size().value_or(0)), "MiB");
  uint64_t done = 0;
  const age::PipelineInput plaintext{[&](MutableBytes to) { return input.read(to); },
                                     age::randomSourceOf(input)};
  age::encrypt(header, key, plaintext, [&](ByteView bytes) {
    options.armour ? armour.write(bytes) : output.write(bytes);
    if (!isOnScreen) progress.update(mebibytes(done += bytes.size()));
  });
  if (options.armour) armour.finish();
  output.commit();
}

}  // namespace pxc::app
