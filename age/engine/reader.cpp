#include "age/engine/reader.h"

namespace pxc::age {
namespace {

// Chunks in armour have no fixed places, so they are decoded at once. They are not secret.
std::shared_ptr<const Bytes> decodedChunks(Input& input, uint64_t fileSize) {
  if (fileSize > kMaxArmouredSize)
    fail(PXC_ERROR_LIMIT, "an armoured file may have at most {} MiB; encrypt it without armour",
         kMaxArmouredSize / kMiB);
  auto chunks = std::make_shared<Bytes>(fileSize);
  chunks->resize(input.read(*chunks));
  return chunks;
}

}  // namespace

Reader::Reader(StepRunner& runner, std::span<const EngineIdentity> identities, RandomSource source,
               uint64_t fileSize)
    : runner_(runner), source_(std::move(source)) {
  Input input([this, fileSize, at = uint64_t{0}](MutableBytes to) mutable {
    const size_t size = at < fileSize ? source_(at, to.first(std::min(to.size(), fileSize - at))) : 0;
    at += size;
    return size;
  });
  {
    const SharedBackend shared = runner.shared();
    const std::lock_guard lock(shared.mutex);
    key_ = shared.hold(EngineFileKey::unwrap(shared.backend, input, identities).payloadKey(input.nonce()));
  }
  findChunks(input, fileSize);
  checkEnd();
}

void Reader::findChunks(Input& input, uint64_t fileSize) {
  chunksOffset_ = input.chunksOffset().value_or(0);
  if (!input.chunksOffset()) {
    const std::shared_ptr<const Bytes> chunks = decodedChunks(input, fileSize);
    fileSize = chunks->size();
    source_ = [chunks](uint64_t offset, MutableBytes to) {
      return sourceOf(ByteView(*chunks).subspan(offset))(to);
    };
  }
  const std::optional<uint64_t> size = plaintextSize(fileSize - chunksOffset_);
  if (!size) fail(PXC_ERROR_TRUNCATED, "the payload is cut off, or other data follows it");
  size_ = *size;
}

// Only the last chunk's nonce has the flag, so its tag vouches for the size.
void Reader::checkEnd() const {
  const Step last{chunkCount(size_) - 1, 1};
  if (open({&last, 1}, 0, {}))
    fail(PXC_ERROR_TRUNCATED, "the payload is cut off, or its end has been changed");
}

std::optional<uint64_t> Reader::open(std::span<const Step> steps, uint64_t size,
                                     const CallOptions& options) const {
  const auto openStep = [&](const Step& step, Slot& slot) {
    ChunkRun run = step.runOf(*key_, size_);
    run.stream = options.stream;
    run.verdict = options.verdict;
    const MutableBytes sealed = slot.sealed().first(run.sealedSize());
    if (source_(chunksOffset_ + step.firstChunk * kSealedChunkSize, sealed) < sealed.size())
      fail(PXC_ERROR_TRUNCATED, "the payload has been cut off since the file was opened");
    slot.open(run);
  };
  return runner_.run({.steps = steps,
                      .size = size,
                      .leavesWorkQueued = static_cast<bool>(options.verdict),
                      .progress = options.progress,
                      .run = openStep});
}

void Reader::read(std::span<const PlainRange> ranges, const CallOptions& options) const {
  uint64_t size = 0;
  for (const PlainRange& range : ranges) size += range.size();
  if (const std::optional<uint64_t> failed = open(stepsOver(ranges), size, options)) {
    fail(PXC_ERROR_AUTHENTICATION,
         "the payload has been changed, in the chunk that starts at byte {} of the plaintext",
         *failed * kChunkSize);
  }
}

}  // namespace pxc::age
