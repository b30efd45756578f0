#include "age/engine/steps.h"

namespace pxc::age {
namespace {

// Returns half-open spans of chunk numbers, sorted by their starts.
std::vector<Extent> touchedChunks(std::span<const PlainRange> ranges) {
  std::vector<Extent> spans;
  const auto add = [&](uint64_t start, uint64_t end) {
    spans.push_back({start / kChunkSize, divideUp(end, kChunkSize)});
  };
  for (const PlainRange& range : ranges) {
    // A gap of less than a chunk cannot skip one.
    if (range.rowStride - range.rowSize < kChunkSize) {
      add(range.offset, range.end());
      continue;
    }
    for (uint64_t at = range.offset; at < range.end(); at += range.rowStride) add(at, at + range.rowSize);
  }
  std::ranges::sort(spans, {}, &Extent::begin);
  return spans;
}

uint64_t endOf(const Step& step) { return step.firstChunk + step.chunkCount; }

}  // namespace

ChunkRun Step::runOf(const Key& key, uint64_t plaintextSize) const {
  const uint64_t size = std::min(endOf(*this) * kChunkSize, plaintextSize) - firstChunk * kChunkSize;
  return {key, firstChunk, chunkCount, size, endOf(*this) == age::chunkCount(plaintextSize), ranges};
}

std::vector<Step> stepsOver(std::span<const PlainRange> ranges) {
  std::vector<Step> steps;
  for (const Extent span : touchedChunks(ranges)) {
    for (uint64_t next = steps.empty() ? span.begin : std::max(span.begin, endOf(steps.back()));
         next < span.end; next = endOf(steps.back())) {
      if (steps.empty() || endOf(steps.back()) != next || steps.back().chunkCount == kChunksPerStep)
        steps.push_back({next, 0});
      steps.back().chunkCount = std::min(kChunksPerStep, span.end - steps.back().firstChunk);
    }
  }
  for (const PlainRange& range : ranges) {
    auto step = std::ranges::upper_bound(steps, range.offset / kChunkSize, {}, endOf);
    for (; step != steps.end() && step->firstChunk * kChunkSize < range.end(); ++step)
      step->ranges.push_back(range);
  }
  return steps;
}

void forEachRow(const ChunkRun& run,
                const std::function<void(uint64_t offset, Memory memory, uint64_t size)>& visit) {
  const uint64_t start = run.start();
  const uint64_t end = start + run.size;
  for (const PlainRange& range : run.ranges) {
    uint64_t row = start > range.offset ? (start - range.offset) / range.rowStride : 0;
    for (uint64_t at = range.offset + row * range.rowStride; at < std::min(end, range.end());
         at += range.rowStride, ++row) {
      const uint64_t first = std::max(at, start);
      const uint64_t last = std::min(at + range.rowSize, end);
      if (first < last) visit(first - start, range.memory + (row * range.rowSize + first - at), last - first);
    }
  }
}

}  // namespace pxc::age
