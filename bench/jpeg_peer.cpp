// The baseline for sealed pictures: nvJPEG on the same JPEG files, in the clear.
#include <numeric>

#include "apps/common/terminal.h"
#include "base/parallel.h"
#include "bench/cuda/nvjpeg.h"
#include "bench/jpeg_clip.h"
#include "bench/suites.h"

namespace pxc::bench {
namespace {

constexpr Size kPeerSize = {1920, 1080};
// nvJPEG's hybrid backend decodes Huffman codes in the GPU only in large batches.
constexpr size_t kPeerBatch = 128;
// Its chroma is interpolated in another way, which shows at sharp edges.
constexpr double kMaxMeanDifference = 2;

void checkNvjpeg(ByteView shown, ByteView jpeg) {
  const Bytes wanted = reference::decodeJpeg(jpeg).pixels;
  const double sum = std::transform_reduce(wanted.begin(), wanted.end(), shown.begin(), 0.0, std::plus(),
                                           [](int a, int b) { return std::abs(a - b); });
  if (const double mean = sum / static_cast<double>(wanted.size()); mean > kMaxMeanDifference)
    fail(PXC_ERROR_DEVICE, "nvJPEG differs from libjpeg-turbo's picture by {} levels on average", mean);
}

// Each thread decodes its share of the files, several times, so that the threads' waits fall out of step.
double nvjpegRate(const Run& run, cuda::NvjpegBackend backend, std::span<const ByteView> files,
                  size_t threadCount) {
  constexpr int kRounds = 4;
  const std::vector<cuda::NvjpegBatch> batches = cuda::prepareNvjpeg(backend, files, kPeerSize, threadCount);
  const Job decode = [&](size_t /*worker*/, size_t number) {
    for (int round = 0; round < kRounds; ++round) batches[number].decode();
  };
  Workers threads;
  const double seconds = run.medianSeconds(3, [&] { threads.run(threadCount, threadCount, {decode}); });
  checkNvjpeg(batches.back().readLast(), files.back());
  return static_cast<double>(kRounds * files.size()) / seconds;
}

// A GPU that has JPEG engines is fastest on them.
double bestNvjpegRate(const Run& run, size_t batchSize, size_t maxThreads) {
  const JpegClip clip(kPeerSize, batchSize);
  std::vector<ByteView> files;
  for (size_t i = 0; i < batchSize; ++i) files.push_back(clip.jpeg(i));
  const auto bestOn = [&](cuda::NvjpegBackend backend) {
    double best = nvjpegRate(run, backend, files, 1);
    try {
      for (size_t count = 2; count <= maxThreads; count *= 2)
        best = std::max(best, nvjpegRate(run, backend, files, count));
    } catch (const Error& error) {
      // nvJPEG has room for only so many decoders on the JPEG engines.
      if (error.status() != PXC_ERROR_UNAVAILABLE) throw;
      app::printLine("  nvJPEG takes no more threads: {}", error.what());
    }
    return best;
  };
  try {
    return bestOn(cuda::NvjpegBackend::Hardware);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNSUPPORTED) throw;
    return bestOn(cuda::NvjpegBackend::GpuHybrid);
  }
}

}  // namespace

void measureNvjpeg(Run& run) {
  const auto measure = [&](const char* name, const char* unit, const std::function<double()>& figure) {
    if (const auto result = run.wants(name) ? run.ifAvailable(name, unit, figure) : std::nullopt)
      Run::print(*result, {});
  };
  measure("frames/nvjpeg-1080p", "ms", [&] { return 1000 / bestNvjpegRate(run, 1, 1); });
  measure("frames/nvjpeg-1080p/pipelined", "frames/s", [&] { return bestNvjpegRate(run, kPeerBatch, 8); });
}

}  // namespace pxc::bench
