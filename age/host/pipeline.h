// Runs batches of chunks on every core, and writes their results in order. It takes 1.5 MiB a core, whatever
// the size of the input.
#pragma once

#include "age/source.h"
#include "base/file.h"

namespace pxc::age {

// A batch and its result then fit in a core's second-level cache, or nearly.
constexpr size_t kChunksPerBatch = 8;

// Counts offsets from the file's position now. Returns an empty function unless it is a regular file that is
// worth reading in parallel. The file must outlive the result.
RandomSource randomSourceOf(const File& file);

struct PipelineInput {
  Source inOrder;
  RandomSource atOffset{};  // the same bytes; it is used if it is not empty
};

struct Batch {
  uint64_t firstChunk;
  ByteView input;
  bool isLast;  // nothing follows; only then may the input be short, and it is empty only if all of it is
  MutableBytes output;
  size_t outputSize = 0;
};

// If `transform` throws, the output that it has counted is still written, and nothing after that. The sink
// runs on the calling thread.
void runPipeline(const PipelineInput& input, size_t inputChunkSize,
                 const std::function<void(Batch&)>& transform, const Sink& sink);

}  // namespace pxc::age
