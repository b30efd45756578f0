// Whole messages and batches.
#include <vector>

#include "api/handles.h"
#include "core/block_stream.h"

using namespace pxc;
using namespace pxc::api;

namespace {

// The caller's array, whose elements may be a later release's larger struct.
class Batch {
 public:
  Batch(pxc_message* first, size_t count) : first_(&required(first, "the messages")), count_(count) {
    checkStruct(first, sizeof *first, sizeof *first);
  }
  size_t size() const { return count_; }
  pxc_message& operator[](size_t index) const {
    return *reinterpret_cast<pxc_message*>(reinterpret_cast<uint8_t*>(first_) + index * first_->struct_size);
  }

 private:
  pxc_message* first_;
  size_t count_;
};

Piece pieceFor(const Engine& engine, const Work& work, const pxc_message& message) {
  checkStruct(&message, sizeof message, sizeof message);
  const pxc_key& key = required(message.key, "the key");
  if (key.engine().get() != &engine) fail(PXC_ERROR_ARGUMENT, "the key belongs to another engine");
  if (&key.cipherToRun() != &work.cipher)
    fail(PXC_ERROR_ARGUMENT, "all the keys of a batch must be for one cipher");
  work.cipher.checkIvSize(message.iv_size);
  work.cipher.checkAadSize(message.aad_size);
  work.cipher.checkTagSize(message.tag_size);
  work.cipher.checkMessageSize(0, message.input.size);
  work.framing.checkLength(work.cipher, work.direction, message.input.size);
  const uint64_t room = work.framing.room(work.direction, message.input.size);
  const ByteView tag = requiredBytes(message.tag, message.tag_size, "the tag");
  const Transfer transfer = resolveTransfer(engine, message.input, message.output, room, true);

  Piece piece{.key = &key.key(),
              .iv = requiredBytes(message.iv, message.iv_size, "the IV"),
              .aad = Memory::host(requiredBytes(message.aad, message.aad_size, "the associated data").data()),
              .aadSize = message.aad_size,
              .input = transfer.input,
              .output = transfer.output,
              .size = message.input.size,
              .tagSize = tag.size()};
  if (work.direction == Direction::Decrypt) std::copy(tag.begin(), tag.end(), piece.tag.begin());
  return piece;
}

std::vector<Piece> piecesFor(const Engine& engine, const Work& work, const Batch& batch) {
  std::vector<Piece> pieces;
  pieces.reserve(batch.size());
  try {
    while (pieces.size() < batch.size()) pieces.push_back(pieceFor(engine, work, batch[pieces.size()]));
  } catch (const Error& error) {
    if (batch.size() == 1) throw;
    fail(error.status(), "message {}: {}", pieces.size(), error.what());
  }
  return pieces;
}

void giveResults(const Work& work, std::span<const Piece> pieces, const Batch& batch) {
  const pxc_status failure = work.framing.padded ? PXC_ERROR_PADDING : PXC_ERROR_AUTHENTICATION;
  size_t forged = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const bool failed = work.givesVerdict() && !pieces[i].authentic;
    batch[i].status = failed ? failure : PXC_OK;
    batch[i].written = failed ? 0 : work.writtenBy(pieces[i]);
    if (work.direction == Direction::Encrypt)
      std::copy_n(pieces[i].tag.begin(), pieces[i].tagSize, static_cast<uint8_t*>(batch[i].tag));
    forged += failed ? 1 : 0;
  }
  if (forged == 0) return;
  if (pieces.size() == 1) work.framing.padded ? failPadding() : failAuthentication();
  fail(failure, "{} of {} messages {}", forged, pieces.size(),
       work.framing.padded ? "have wrong padding" : "failed authentication");
}

pxc_status runBatch(pxc_engine* engine, Direction direction, pxc_message* messages, size_t count,
                    const pxc_call_options* options) {
  return guarded([&] {
    Engine& state = *required(engine, "the engine").engine;
    const pxc_call_options given = readOptions(options);
    const bool noPadding = hasFlag(given.flags, PXC_NO_PADDING);
    void* stream = given.cuda_stream;
    if (stream != nullptr && state.backend->memoryKind() != MemoryKind::Cuda) {
      fail(PXC_ERROR_ARGUMENT, "a {} engine cannot use a CUDA stream", state.backend->device().backend);
    }
    if (count == 0) return;
    const Batch batch(messages, count);
    const Cipher& cipher = required(batch[0].key, "the key").cipherToRun();
    const Work work{cipher, direction, stream, stream == nullptr,
                    Framing::of(cipher, noPadding, given.sector_size)};
    const Lock lock(state.mutex);
    std::vector<Piece> pieces = piecesFor(state, work, batch);
    runMessages(*state.backend, work, pieces);
    giveResults(work, pieces, batch);
  });
}

}  // namespace

pxc_status pxc_encrypt(pxc_engine* engine, pxc_message* messages, size_t count,
                       const pxc_call_options* options) {
  return runBatch(engine, Direction::Encrypt, messages, count, options);
}

pxc_status pxc_decrypt(pxc_engine* engine, pxc_message* messages, size_t count,
                       const pxc_call_options* options) {
  return runBatch(engine, Direction::Decrypt, messages, count, options);
}
