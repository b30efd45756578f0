#include <cstring>

#include "apps/common/input_file.h"
#include "apps/common/keys.h"
#include "apps/common/output_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"

namespace pxc::app {
namespace {

constexpr size_t kChunkSize = 8 * kMiB;

Bytes hexArgument(std::string_view text, const char* option) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  std::optional<Bytes> bytes = fromHex(text);
  if (!bytes) fail(PXC_ERROR_ARGUMENT, "{} takes whole bytes in hex", option);
  return std::move(*bytes);
}

// The first pass of a decryption. The second reads a private copy, which nobody can change in between.
File spoolAndVerify(File& input, const std::filesystem::path& folder, pxc_stream* stream) {
  File spool = openScratchFile(folder);
  Progress progress("verifying", mebibytes(input.size().value_or(0)), "MiB");
  Bytes chunk(kMaxTagSize + kChunkSize);
  if (input.read(MutableBytes(chunk).first(kMaxTagSize)) < kMaxTagSize) {
    fail(PXC_ERROR_TRUNCATED, "the input is cut off: it is shorter than a tag");
  }
  // The latest 16 bytes stay at the front of the chunk, since they may be the tag.
  uint64_t done = 0;
  for (size_t size = 0; (size = input.read(MutableBytes(chunk).subspan(kMaxTagSize))) > 0;) {
    const ByteView ciphertext = ByteView(chunk).first(size);
    checkStatus(pxc_stream_authenticate(stream, hostMemory(ciphertext)));
    spool.write(ciphertext);
    std::memmove(chunk.data(), chunk.data() + size, kMaxTagSize);
    progress.update(mebibytes(done += size));
  }
  checkStatus(pxc_stream_verify(stream, chunk.data(), kMaxTagSize));
  spool.rewind();
  return spool;
}

// Without a tag, nothing else would notice that the header was decrypted as if it were ciphertext.
void refuseSaltedHeader(ByteView start) {
  const std::string_view text(reinterpret_cast<const char*>(start.data()), start.size());
  const bool inBase64 = text.starts_with("U2FsdGVkX1");
  if (!inBase64 && !text.starts_with("Salted__")) return;
  fail(PXC_ERROR_FORMAT,
       "the input starts with OpenSSL's Salted__ header, so it was encrypted with a password; {}remove the "
       "header "
       "with 'tail -c +17', and use the key and IV that 'openssl enc -d -P' prints",
       inBase64 ? "decode it with 'base64 -d', " : "");
}

void transform(File input, OutputFile& output, pxc_stream* stream, bool encrypting, size_t tagSize) {
  Progress progress(encrypting ? "encrypting" : "decrypting", mebibytes(input.size().value_or(0)), "MiB");
  Bytes chunk(kChunkSize);
  Bytes result(kChunkSize + kMaxSectorSize);
  uint64_t done = 0;
  uint64_t written = 0;
  for (size_t size = 0; (size = input.read(chunk)) > 0;) {
    if (done == 0 && !encrypting) refuseSaltedHeader(ByteView(chunk).first(size));
    checkStatus(pxc_stream_update(stream, pxc_host_memory(chunk.data(), size), hostMemory(result), &written));
    output.write(ByteView(result).first(written));
    progress.update(mebibytes(done += size));
  }
  Bytes tag(tagSize);
  checkStatus(pxc_stream_finish(stream, hostMemory(result), &written, tag.data(), tag.size()));
  output.write(ByteView(result).first(written));
  output.write(tag);
}

KeyHandle keyOnDevice(const CipherOptions& options, const Cipher& cipher, bool encrypting) {
  const KeyFile file = app::readKeyFile(options.files.key);
  const ByteView secret = firstKey(file).secret;
  if (secret.size() != cipher.keySize) {
    fail(PXC_ERROR_KEY_SIZE,
         "{0} takes a {1}-bit key, and the key file's has {2} bits; 'pixelcrypt keygen --bits {1}' makes one",
         cipher.name, 8 * cipher.keySize, 8 * secret.size());
  }
  const uint64_t flags = PXC_ALLOW_UNPROTECTED | (encrypting ? 0 : PXC_DECRYPT_ONLY);
  const EngineHandle engine =
      withWarning(createEngine(options.backend.c_str(), options.variant.c_str(), cipher.name, flags));
  return importKey(engine.get(), cipher.name, secret);
}

}  // namespace

void runCipher(const CipherOptions& options) {
  const Files& files = options.files;
  const Cipher& cipher = cipherNamed(options.cipher);
  const bool encrypting = options.direction == "encrypt";
  if (!options.iv && cipher.maxIvSize > 0) {
    if (!encrypting)
      fail(PXC_ERROR_ARGUMENT, "{} needs --iv, the one that the file was encrypted with", cipher.name);
    fail(PXC_ERROR_ARGUMENT,
         "{} needs --iv, a new one for each file; 'openssl rand -hex {}' makes one, which you must keep for "
         "decrypting",
         cipher.name, cipher.defaultIvSize());
  }
  const Bytes iv = hexArgument(options.iv.value_or(""), "--iv");
  const Bytes aad = hexArgument(options.aad, "--aad");
  cipher.checkIvSize(iv.size());
  cipher.checkAadSize(aad.size());
  const Framing framing = Framing::of(cipher, options.noPadding, options.sectorSize);

  File input = openInput(files.input);
  const uint64_t size = input.size().value_or(0);
  const size_t tagSize = cipher.authenticated ? kMaxTagSize : 0;
  cipher.checkMessageSize(0, encrypting ? size : size - std::min<uint64_t>(size, tagSize));
  if (size > 0) framing.checkLength(cipher, encrypting ? Direction::Encrypt : Direction::Decrypt, size);
  OutputFile output({files.output, !encrypting, files.force, {files.input, files.key}});

  const pxc_stream_options start{
      sizeof start, encrypting ? PXC_ENCRYPT : PXC_DECRYPT, iv.data(),         iv.size(), aad.data(),
      aad.size(),   options.noPadding ? PXC_NO_PADDING : 0, options.sectorSize};
  const auto stream =
      create<StreamHandle>(pxc_stream_begin, keyOnDevice(options, cipher, encrypting).get(), &start);
  const bool verifies = cipher.authenticated && !encrypting;
  transform(verifies ? spoolAndVerify(input, output.scratchFolder(), stream.get()) : std::move(input), output,
            stream.get(), encrypting, encrypting ? tagSize : 0);
  output.commit();
}

}  // namespace pxc::app
