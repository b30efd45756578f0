// One message, piece by piece.
#include "api/handles.h"
#include "core/runner.h"

using namespace pxc;
using namespace pxc::api;

struct pxc_stream : OnEngine<Carry> {
  enum class Phase { Authenticating, Transforming, Over };

  pxc_stream(const pxc_key& from, Direction direction, ByteView ivBytes, ByteView aadBytes)
      : OnEngine(from.engine(), from.engine()->backend->createCarry()),
        key(from),
        work{from.cipherToRun(), direction},
        iv(ivBytes.begin(), ivBytes.end()),
        aad(aadBytes.begin(), aadBytes.end()),
        phase(work.givesVerdict() ? Phase::Authenticating : Phase::Transforming) {}

  void expect(Phase wanted) const {
    if (phase == wanted) return;
    if (phase == Phase::Over) fail(PXC_ERROR_STATE, "the stream has finished or failed");
    if (phase == Phase::Authenticating) fail(PXC_ERROR_STATE, "authenticate and verify the ciphertext first");
    fail(PXC_ERROR_STATE, "the stream has no tag left to verify");
  }

  // Fills in the rest of the piece and runs it. If that throws, the stream is over.
  void run(Piece& piece) {
    piece.key = &key.key();
    piece.iv = iv;
    piece.aad = Memory::host(aad.data());
    piece.aadSize = aad.size();
    piece.position = position;
    piece.first = !started;
    piece.carry = object.get();
    const Phase before = std::exchange(phase, Phase::Over);
    runPiece(*engine->backend, work, piece);
    if (piece.last && work.givesVerdict() && !piece.authentic) failAuthentication();
    started = !piece.last;
    position = piece.last ? 0 : position + piece.size;
    phase = before;
  }

  pxc_key key;
  Work work;
  Bytes iv;
  Bytes aad;
  Phase phase;
  bool started = false;
  uint64_t position = 0;
  // What the first pass of a decryption found.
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
    action();
  });
}

}  // namespace

pxc_status pxc_stream_begin(const pxc_key* key, const pxc_stream_options* options, pxc_stream** stream) {
  return creating(stream, [&] {
    const pxc_stream_options given = readOptions(options);
    const Cipher& cipher = required(key, "the key").cipherToRun();
    if (given.direction != PXC_ENCRYPT && given.direction != PXC_DECRYPT)
      fail(PXC_ERROR_ARGUMENT, "choose PXC_ENCRYPT or PXC_DECRYPT");
    cipher.checkIvSize(given.iv_size);
    cipher.checkAadSize(given.aad_size);
    const Lock lock(key->engine()->mutex);
    return std::make_unique<pxc_stream>(
        *key, given.direction == PXC_ENCRYPT ? Direction::Encrypt : Direction::Decrypt,
        requiredBytes(given.iv, given.iv_size, "the IV"),
        requiredBytes(given.aad, given.aad_size, "the associated data"));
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
    if (stream->work.givesVerdict() && input.size > stream->verifiedSize - stream->position) {
      fail(PXC_ERROR_STATE, "that is more than the {} bytes that were verified", stream->verifiedSize);
    }
    const Transfer transfer = resolveTransfer(*stream->engine, input, output, true);
    Piece piece{.input = transfer.input, .output = transfer.output, .size = input.size, .last = false};
    stream->run(piece);
    if (written != nullptr) *written = input.size;
  });
}

pxc_status pxc_stream_finish(pxc_stream* stream, pxc_memory /*output*/, uint64_t* written, void* tag,
                             size_t tag_size) {
  if (written != nullptr) *written = 0;
  return inPhase(stream, Phase::Transforming, [&] {
    const bool encrypting = stream->work.direction == Direction::Encrypt;
    if (encrypting) stream->work.cipher.checkTagSize(tag_size);
    if (!encrypting && tag_size != 0)
      fail(PXC_ERROR_ARGUMENT, "give a decryption's tag to pxc_stream_verify");
    requiredBytes(tag, tag_size, "the tag");
    Piece piece = encrypting ? Piece{.tagSize = tag_size} : stream->verified;
    stream->run(piece);
    stream->phase = Phase::Over;
    std::copy_n(piece.tag.begin(), tag_size, static_cast<uint8_t*>(tag));
  });
}

void pxc_stream_destroy(pxc_stream* stream) { delete stream; }
