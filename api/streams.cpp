// One message, piece by piece.
#include "api/memory.h"
#include "engine/block_stream.h"

using namespace pxc;
using namespace pxc::api;

struct pxc_stream : OnEngine<StreamState> {
  enum class Phase { Authenticating, Transforming, Over };

  pxc_stream(const pxc_key& from, Direction direction, ByteView ivBytes, ByteView aadBytes, Framing framing)
      : OnEngine(from.engine(), from.engine()->backend->createStreamState()),
        key(from),
        work{from.cipherToRun(), direction, nullptr, true, framing},
        iv(ivBytes.begin(), ivBytes.end()),
        aad(aadBytes.begin(), aadBytes.end()),
        phase(isVerified() ? Phase::Authenticating : Phase::Transforming) {
    if (framing.unit > 1)
      blocks.emplace(engine, std::make_unique<BlockStream>(*engine->backend, work, key.key(), iv));
  }

  bool isVerified() const { return work.cipher.authenticated && work.direction == Direction::Decrypt; }

  void expect(Phase wanted) const {
    if (phase == wanted) return;
    if (phase == Phase::Over) fail(PXC_ERROR_STATE, "the stream has finished or failed");
    if (phase == Phase::Authenticating) fail(PXC_ERROR_STATE, "authenticate and verify the ciphertext first");
    fail(PXC_ERROR_STATE, "the stream has no tag left to verify");
  }

  // Fills in the rest of the piece and runs it. If that throws, the stream stays in Phase::Over.
  void run(Piece& piece) {
    piece.key = &key.key();
    piece.iv = iv;
    piece.aad = Memory::host(aad.data());
    piece.aadSize = aad.size();
    piece.position = position;
    piece.first = !started;
    piece.streamState = object.get();
    const Phase before = std::exchange(phase, Phase::Over);
    runPiece(*engine->backend, work, piece);
    if (piece.last && work.givesVerdict() && !piece.authentic) failAuthentication();
    started = !piece.last;
    position = piece.last ? 0 : position + piece.size;
    phase = before;
  }

  uint64_t updateBytes(const pxc_memory& input, const pxc_memory& output) {
    const Transfer transfer = resolveTransfer(*engine, input, output, input.size, true);
    Piece piece{.input = transfer.input, .output = transfer.output, .size = input.size, .last = false};
    run(piece);
    return input.size;
  }

  uint64_t updateBlocks(const pxc_memory& input, const pxc_memory& output) {
    const uint64_t size = blocks->object->outputSize(input.size);
    const Transfer transfer = resolveTransfer(*engine, input, output, size, true);
    phase = Phase::Over;
    blocks->object->update(transfer.input, input.size, transfer.output);
    phase = Phase::Transforming;
    return size;
  }

  uint64_t finishBlocks(const pxc_memory& output) {
    blocks->object->checkComplete();
    const Transfer transfer = resolveTransfer(*engine, {}, output, blocks->object->maxFinalSize(), false);
    phase = Phase::Over;
    const std::optional<uint64_t> size = blocks->object->finish(transfer.output);
    if (!size) failPadding();
    return *size;
  }

  pxc_key key;
  Work work;
  Bytes iv;
  Bytes aad;
  Phase phase;

  std::optional<OnEngine<BlockStream>> blocks;  // for ECB, CBC and XTS
  bool started = false;
  uint64_t position = 0;
  // The tag and the size that the first pass of a decryption verified.
  Piece verified;
  uint64_t verifiedSize = 0;
};

namespace {

using Phase = pxc_stream::Phase;

template <typename Action>
pxc_status inPhase(pxc_stream* stream, Phase phase, Action action) {
  return guarded([&] {
    const Lock lock(required(stream, "the stream").engine->mutex);
    stream->expect(phase);
    stream->engine->backend->checkUsable();
    action();
  });
}

}  // namespace

pxc_status pxc_stream_begin(const pxc_key* key, const pxc_stream_options* options, pxc_stream** stream) {
  return creating(stream, [&] {
    const pxc_stream_options given = readOptions(options);
    checkFlags(given.flags, PXC_NO_PADDING);
    const Cipher& cipher = required(key, "the key").cipherToRun();
    if (rawValueOf(given.direction) != PXC_ENCRYPT && rawValueOf(given.direction) != PXC_DECRYPT)
      fail(PXC_ERROR_ARGUMENT, "choose PXC_ENCRYPT or PXC_DECRYPT");
    cipher.checkIvSize(given.iv_size);
    cipher.checkAadSize(given.aad_size);
    const Direction direction = given.direction == PXC_ENCRYPT ? Direction::Encrypt : Direction::Decrypt;
    const Lock lock(key->engine()->mutex);
    key->engine()->backend->checkSupports(cipher, direction);
    return std::make_unique<pxc_stream>(
        *key, direction, requiredBytes(given.iv, given.iv_size, "the IV"),
        requiredBytes(given.aad, given.aad_size, "the associated data"),
        Framing::of(cipher, hasFlag(given.flags, PXC_NO_PADDING), given.sector_size));
  });
}

pxc_status pxc_stream_authenticate(pxc_stream* stream, pxc_memory ciphertext) {
  return inPhase(stream, Phase::Authenticating, [&] {
    stream->work.cipher.checkMessageSize(stream->position, ciphertext.size);
    Piece piece{.input = resolve(*stream->engine, ciphertext), .size = ciphertext.size, .last = false};
    stream->run(piece);
  });
}

pxc_status pxc_stream_verify(pxc_stream* stream, const void* tag, size_t tag_size) {
  return inPhase(stream, Phase::Authenticating, [&] {
    stream->work.cipher.checkTagSize(tag_size);
    Piece piece{.tagSize = tag_size};
    std::copy_n(requiredBytes(tag, tag_size, "the tag").begin(), tag_size, piece.tag.begin());
    stream->verified = piece;
    stream->verifiedSize = stream->position;
    stream->run(piece);
    stream->phase = Phase::Transforming;
  });
}

pxc_status pxc_stream_update(pxc_stream* stream, pxc_memory input, pxc_memory output, uint64_t* written) {
  if (written != nullptr) *written = 0;
  return inPhase(stream, Phase::Transforming, [&] {
    stream->work.cipher.checkMessageSize(stream->position, input.size);
    if (stream->isVerified() && input.size > stream->verifiedSize - stream->position) {
      fail(PXC_ERROR_STATE, "the input runs past the {} bytes that were verified", stream->verifiedSize);
    }
    const uint64_t size =
        stream->blocks ? stream->updateBlocks(input, output) : stream->updateBytes(input, output);
    if (written != nullptr) *written = size;
  });
}

pxc_status pxc_stream_finish(pxc_stream* stream, pxc_memory output, uint64_t* written, void* tag,
                             size_t tag_size) {
  if (written != nullptr) *written = 0;
  return inPhase(stream, Phase::Transforming, [&] {
    const bool encrypting = stream->work.direction == Direction::Encrypt;
    if (encrypting) stream->work.cipher.checkTagSize(tag_size);
    if (!encrypting && tag_size != 0)
      fail(PXC_ERROR_ARGUMENT, "give a decryption's tag to pxc_stream_verify");
    requiredBytes(tag, tag_size, "the tag");
    if (stream->blocks) {
      const uint64_t size = stream->finishBlocks(output);
      if (written != nullptr) *written = size;
      return;
    }
    Piece piece = encrypting ? Piece{.tagSize = tag_size} : stream->verified;
    stream->run(piece);
    stream->phase = Phase::Over;
    std::copy_n(piece.tag.begin(), tag_size, static_cast<uint8_t*>(tag));
  });
}

void pxc_stream_destroy(pxc_stream* stream) { delete stream; }
