#include "age/engine/writer.h"

#include "base/parallel_output.h"

namespace pxc::age {

void writeFile(StepRunner& runner, const std::vector<Recipient>& recipients,
               std::span<const PlainRange> parts, File& file, const CallOptions& options) {
  PayloadNonce nonce{};
  fillRandom(nonce);
  Bytes start;
  std::shared_ptr<const Key> key;
  {
    const SharedBackend shared = runner.shared();
    const std::lock_guard lock(shared.mutex);
    const EngineFileKey fileKey = EngineFileKey::generate(shared.backend);
    append(start, viewOf(textOf(fileKey.headerFor(recipients))));
    key = shared.hold(fileKey.payloadKey(nonce));
  }
  append(start, nonce);
  file.write(start);

  const uint64_t size = parts.empty() ? 0 : parts.back().end();
  const std::vector<Step> steps = parts.empty() ? std::vector{Step{0, 1}} : stepsOver(parts);
  ParallelOutput output(file, sealedSize(size));
  const auto sealStep = [&](const Step& step, Slot& slot) {
    ChunkRun run = step.runOf(*key, size);
    run.stream = options.stream;
    slot.seal(run);
    slot.wait();
    output.write(step.firstChunk * kSealedChunkSize, slot.sealed().first(run.sealedSize()));
  };
  runner.run({.steps = steps,
              .size = size,
              .isInOrder = output.needsOrder(),
              .progress = options.progress,
              .run = sealStep});
}

}  // namespace pxc::age
