#include "age/host/payload_cipher.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/age_files.h"
#include "apps/pixelcrypt/input_file.h"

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
  const age::FileKey key = fileKeyOf(input, options.identityFiles);

  if (isatty(output.file().descriptor()) != 0) {
    TerminalText text;
    age::decrypt(input, wholeFile, key, [&](ByteView bytes) { text.add(bytes); });
    return output.write(text.checked());
  }
  Progress progress("decrypting", mebibytes(input.chunksOffset() ? file.size().value_or(0) : 0), "MiB");
  uint64_t done = 0;
  age::decrypt(input, wholeFile, key, [&](ByteView bytes) {
    output.write(bytes);
    progress.update(mebibytes(done += bytes.size()));
  });
  output.commit();
}

}  // namespace pxc::app
