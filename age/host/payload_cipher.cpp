#include "age/host/payload_cipher.h"

#include "age/host/aead.h"
#include "base/host_crypto.h"

namespace pxc::age {
namespace {

// Visits each chunk of the batch. An empty batch is one empty chunk.
template <typename Visit>
void forEachChunk(const Batch& batch, size_t chunkSize, Visit visit) {
  ByteView rest = batch.input;
  for (uint64_t number = batch.firstChunk; number == batch.firstChunk || !rest.empty(); ++number) {
    const ByteView chunk = rest.first(std::min(rest.size(), chunkSize));
    rest = rest.subspan(chunk.size());
    visit(number, chunk, batch.isLast && rest.empty());
  }
}

void sealBatch(const Secret& key, Batch& batch) {
  Aead aead(key.view());
  forEachChunk(batch, kChunkSize, [&](uint64_t number, ByteView chunk, bool isLast) {
    aead.seal(chunkNonce(number, isLast), chunk, batch.output.subspan(batch.outputSize));
    batch.outputSize += sealedSize(chunk.size());
  });
}

[[noreturn]] void failCutOffPayload(uint64_t chunks) {
  fail(PXC_ERROR_TRUNCATED, "the payload is cut off after {} bytes of plaintext", chunks * kChunkSize);
}

void openBatch(const ChunkOpener& open, Batch& batch) {
  forEachChunk(batch, kSealedChunkSize, [&](uint64_t number, ByteView chunk, bool isLast) {
    const auto openAs = [&](bool last) {
      if (!open(chunkNonce(number, last), chunk, batch.output.subspan(batch.outputSize))) return false;
      batch.outputSize += chunk.size() - kChunkTagSize;
      return true;
    };
    if (chunk.size() < kChunkTagSize + (number == 0 ? 0 : 1)) failCutOffPayload(number);
    if (openAs(isLast)) return;
    // A full chunk may be sound, and only the end of the file in the wrong place.
    if (chunk.size() == kSealedChunkSize && openAs(!isLast)) {
      if (isLast) failCutOffPayload(number + 1);
      fail(PXC_ERROR_AUTHENTICATION, "other data follows the payload's last chunk");
    }
    fail(PXC_ERROR_AUTHENTICATION, "the payload has been changed{} after {} bytes of plaintext",
         isLast ? " or cut off" : "", number * kChunkSize);
  });
}

}  // namespace

void encrypt(const Header& header, const FileKey& key, const PipelineInput& plaintext, const Sink& sink) {
  PayloadNonce nonce{};
  fillRandom(nonce);
  const Secret payloadKey = key.payloadKey(nonce);
  sink(viewOf(textOf(header)));
  sink(nonce);
  runPipeline(
      plaintext, kChunkSize, [&](Batch& batch) { sealBatch(payloadKey, batch); }, sink);
}

void decrypt(Input& input, const RandomSource& wholeFile, const FileKey& key, const Sink& sink) {
  const Secret payloadKey = key.payloadKey(input.nonce());
  const auto makeOpener = [&]() -> ChunkOpener {
    return std::bind_front(&Aead::open, std::make_shared<Aead>(payloadKey.view()));
  };
  decrypt(input, wholeFile, makeOpener, sink);
}

void decrypt(Input& input, const RandomSource& wholeFile, const std::function<ChunkOpener()>& makeOpener,
             const Sink& sink) {
  PipelineInput chunks{[&](MutableBytes to) { return input.read(to); }};
  if (wholeFile && input.chunksOffset()) {
    chunks.atOffset = [&](uint64_t offset, MutableBytes to) {
      return wholeFile(*input.chunksOffset() + offset, to);
    };
  }
  runPipeline(
      chunks, kSealedChunkSize, [&](Batch& batch) { openBatch(makeOpener(), batch); }, sink);
}

}  // namespace pxc::age
