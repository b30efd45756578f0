#include "gl/pixel_backend.h"

#include <algorithm>

namespace pxc::gl {
namespace {

// CBC's chaining value is ciphertext, so the host may hold it.
struct Chain : StreamState {
  Block latest{};
};

bool isAligned(const Piece& piece) {
  return (piece.size | piece.input.offset | piece.output.offset) % kAesBlockSize == 0;
}

}  // namespace

PixelBackend::PixelBackend(std::unique_ptr<Context> context, std::string variant, bool pinnedStaging)
    : device_{"gl",
              std::move(variant),
              context->driver().renderer,
              context->driver().kind,
              {"the gl backend's timing is not protected"},
              context->driver().language()},
      context_(std::move(context)),
      buffers_(context_->make([&] { return std::make_unique<Buffers>(*context_, pinnedStaging); })) {}

void PixelBackend::complete(const std::function<void()>& action) {
  context_->run([&] {
    action();
    glFinish();
  });
}

std::unique_ptr<Buffer> PixelBackend::allocate(uint64_t size) {
  return context_->make([&] { return buffers_->allocate(size); });
}

void PixelBackend::copy(Memory to, Memory from, uint64_t size) {
  complete([&] { buffers_->copy(to, from, size); });
}

void PixelBackend::zero(Memory memory, uint64_t size) {
  complete([&] { buffers_->zero(memory, size); });
}

std::unique_ptr<StreamState> PixelBackend::createStreamState() { return std::make_unique<Chain>(); }

void PixelBackend::run(const Work& work, std::span<Piece> pieces) {
  complete([&] {
    while (!pieces.empty()) pieces = pieces.subspan(runSome(work, pieces));
  });
}

// In CBC this also saves the next chaining value, before the ciphertext can be overwritten.
Block PixelBackend::startOf(const Work& work, const Piece& piece) {
  const Mode mode = work.cipher.mode;
  Block start{};
  std::ranges::copy(piece.iv, start.begin());
  if (mode != Mode::Cbc) return advanced(mode, start, piece.position / counterStepOf(mode));
  if (auto* chain = static_cast<Chain*>(piece.streamState)) {
    if (piece.position > 0) start = chain->latest;
    buffers_->copy(clientMemory(chain->latest.data()), piece.input + (piece.size - kAesBlockSize),
                   kAesBlockSize);
  }
  return start;
}

// Runs pieces until there is no room to align another, and returns how many it ran.
size_t PixelBackend::runSome(const Work& work, std::span<const Piece> pieces) {
  std::vector<BlockRun> runs;
  std::vector<std::pair<const Piece*, Memory>> moved;
  uint64_t used = 0;
  size_t taken = 0;
  // NVIDIA's driver copies a few pixels from pinned memory into its commands, where they would stay.
  const auto isPinned = [this](Memory memory) {
    return memory.handle != 0 && memory.handle == staging().device.handle;
  };
  for (; taken < pieces.size(); ++taken) {
    const Piece& piece = pieces[taken];
    if (piece.size == 0) continue;
    const uint64_t skip = piece.position % counterStepOf(work.cipher.mode);
    const uint64_t size = roundUp(skip + piece.size, kAesBlockSize);
    BlockRun run{piece.key, piece.input, piece.output, static_cast<uint32_t>(size / kAesBlockSize)};
    if (skip != 0 || !isAligned(piece) || isPinned(piece.input) || isPinned(piece.output)) {
      if (used + size > maxRunSize()) break;
      if (!aligned_) aligned_ = buffers_->allocate(maxRunSize());
      run.input = run.output = aligned_->memory() + used;
      used += size;
      buffers_->copy(moved.emplace_back(&piece, run.input + skip).second, piece.input, piece.size);
    }
    run.start = startOf(work, piece);
    runs.push_back(run);
  }
  transform(work, runs);
  for (const auto& [piece, place] : moved) buffers_->copy(piece->output, place, piece->size);
  if (used > 0) buffers_->zero(aligned_->memory(), used);
  return taken;
}

}  // namespace pxc::gl
