// The commands encrypt and decrypt. docs/vault-format.md has the envelope's bytes.
#include "apps/common/input_file.h"
#include "apps/common/output_file.h"
#include "apps/pixelcrypt-vault/commands.h"
#include "base/host_crypto.h"
#include "base/secret.h"
#include "vault/client/batch.h"
#include "vault/store/header.h"

namespace pxc::vault {
namespace {

constexpr std::string_view kEnvelopeMagic = "PXCE";
constexpr uint8_t kEnvelopeVersion = 1;
constexpr size_t kEnvelopeHeaderSize = kEnvelopeMagic.size() + 1 + 16;
constexpr size_t kEnvelopeChunkSize = 64 * kKiB;
constexpr size_t kSealedChunkSize = kEnvelopeChunkSize + kGcmOverhead;
constexpr size_t kChunksPerCall = 256;

pxc_vault_key envelopeKey(Control& vault, const std::string& name) {
  const KeyDescription key = vault.find(name);
  if (key.type == PXC_VAULT_AES) return key.id;
  fail(PXC_ERROR_UNSUPPORTED, "'{}' is a key of the type {}, and an envelope needs an AES key{}", name,
       typeNameOf(key),
       key.type == PXC_VAULT_X25519 ? "; 'pixelcrypt encrypt -r' takes this one's recipient" : "");
}

std::string unlessAStore(const std::string& output) {
  if (isVaultStore(output))
    fail(PXC_ERROR_ARGUMENT, "{} is a vault's store, whose keys would be lost; choose another output",
         output);
  return output;
}

// Every chunk but the last is whole, and the last may be empty.
class Envelope : public NonCopyable {
 public:
  Envelope(Control& vault, const CommandOptions& options, Operation operation)
      : vault_(vault),
        key_(envelopeKey(vault, options.name)),
        operation_(operation),
        input_(app::openInput(options.input)),
        output_({.path = unlessAStore(options.output),
                 .isPrivate = operation == Operation::DecryptGcm,
                 .force = options.force,
                 .inputs = {options.input}}) {}
  ~Envelope() override { wipe(chunks_); }

  void writeHeader() {
    *std::ranges::copy(kEnvelopeMagic, header_.begin()).out = kEnvelopeVersion;
    fillRandom(MutableBytes(header_).subspan(kEnvelopeMagic.size() + 1));
    output_.write(header_);
  }

  void readHeader() {
    const size_t size = input_.read(header_);
    if (size <= kEnvelopeMagic.size() ||
        !std::ranges::equal(ByteView(header_).first(kEnvelopeMagic.size()), viewOf(kEnvelopeMagic)))
      fail(PXC_ERROR_FORMAT, "the input is not an envelope from 'pixelcrypt-vault encrypt'");
    if (const uint8_t version = header_[kEnvelopeMagic.size()]; version != kEnvelopeVersion)
      fail(PXC_ERROR_VERSION, "the envelope has version {}, so it is damaged or needs a later pixelcrypt",
           version);
  }

  void convertChunks() {
    while (!hasEnded_) convertSome();
    output_.commit();
  }

 private:
  void convertSome() {
    const size_t wholeSize = operation_ == Operation::EncryptGcm ? kEnvelopeChunkSize : kSealedChunkSize;
    std::vector<pxc_vault_message> messages;
    std::vector<Bytes> positions;
    std::vector<pxc_vault_bytes> associated;
    while (!hasEnded_ && messages.size() < kChunksPerCall) {
      uint8_t* chunk = &chunks_[messages.size() * kSealedChunkSize];
      const size_t size = input_.read({chunk, wholeSize});
      hasEnded_ = size < wholeSize;
      messages.push_back({key_, chunk, size, chunk, kSealedChunkSize});
      Bytes& position = positions.emplace_back(header_);
      appendBigEndian(position, chunksRead_++, 8);
      position.push_back(hasEnded_ ? 1 : 0);
      associated.push_back({position.data(), position.size()});
    }
    try {
      runBatch(vault_.client(), {operation_}, messages, associated.data());
    } catch (const Error& error) {
      if (error.status() != PXC_ERROR_AUTHENTICATION) throw;
      const bool anyOpened = chunksRead_ > messages.size() ||
                             std::ranges::count(messages, PXC_OK, &pxc_vault_message::status) > 0;
      fail(error.status(), "the envelope is damaged or cut off{}",
           anyOpened ? "" : ", or is for another key");
    }
    for (const pxc_vault_message& message : messages) output_.write({message.output, message.output_size});
  }

  Control& vault_;
  pxc_vault_key key_;
  Operation operation_;
  File input_;
  app::OutputFile output_;
  Bytes header_ = Bytes(kEnvelopeHeaderSize);
  Bytes chunks_ = Bytes(kChunksPerCall * kSealedChunkSize);
  uint64_t chunksRead_ = 0;
  bool hasEnded_ = false;
};

}  // namespace

void encryptCommand(Control& vault, const CommandOptions& options) {
  Envelope envelope(vault, options, Operation::EncryptGcm);
  envelope.writeHeader();
  envelope.convertChunks();
}

void decryptCommand(Control& vault, const CommandOptions& options) {
  Envelope envelope(vault, options, Operation::DecryptGcm);
  envelope.readHeader();
  envelope.convertChunks();
}

}  // namespace pxc::vault
