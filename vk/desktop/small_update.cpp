#include "vk/desktop/small_update.h"

#include <endian.h>

#include <algorithm>

#include "engine/compute_backend.h"
#include "shaders/small_update.h"
#include "vk/cipher/tuning.h"

namespace pxc::vk {
namespace {

// These limits and layouts match shaders/desktop/small_update.comp. One multiprocessor does all the work, so
// larger updates are quicker in stages.
constexpr uint32_t kMaxBlocks = 256;
constexpr size_t kMaxTiles = 8;

struct StagedUpdate {
  std::array<Tile, kMaxTiles> tiles;
  std::array<uint8_t, size_t{kMaxBlocks} * kAesBlockSize> blocks;
};

struct SmallPush {
  std::array<uint8_t, kMaxTagSize> tag;
  std::array<uint8_t, 12> iv;
  uint32_t key;
  uint32_t nonceMask;
  uint32_t aadBlocks;
  uint32_t blockCount;
  uint32_t tileCount;
  uint32_t dictionaryEnd;
  uint32_t followsLatest;
};

uint32_t blocksOf(ByteView bytes) { return static_cast<uint32_t>(divideUp(bytes.size(), kAesBlockSize)); }

uint32_t hashedBlocksOf(const SealedPayload& payload) {
  return blocksOf(payload.aad) + blocksOf(payload.ciphertext) + 1;
}

void stageHashed(const SealedPayload& payload, uint8_t* to) {
  const std::array lengths = {htobe64(8 * payload.aad.size()), htobe64(8 * payload.ciphertext.size())};
  for (const ByteView part : {ByteView(payload.aad), payload.ciphertext, viewOf(&lengths, sizeof lengths)}) {
    const size_t padding = roundUp(part.size(), kAesBlockSize) - part.size();
    to = std::fill_n(std::ranges::copy(part, to).out, padding, 0);
  }
}

// With an invocation for each of a block's two jobs, none waits for another.
BoundShader smallUpdateShader(const PhysicalDevice& device) {
  return {{kSmallUpdateSpirv, {std::min(2 * kMaxBlocks, maxGroupSize(device))}}, {4, true}};
}

}  // namespace

SmallUpdate::SmallUpdate(const Device& device, PipelineCache& pipelines)
    : pipeline_(pipelines.get(smallUpdateShader(device.physical()))),
      staged_(device, sizeof(StagedUpdate), Placement::Host) {}

bool SmallUpdate::suits(const SealedPayload& payload, const Picture& update, size_t tileCount) {
  return hashedBlocksOf(payload) <= kMaxBlocks && tileCount <= kMaxTiles &&
         std::ranges::all_of(update.rectangles, isTiled);
}

void SmallUpdate::record(Commands& commands, const SmallUpdateJob& job) {
  const SealedPayload& payload = job.payload;
  auto* staged = new (staged_.mapped().data()) StagedUpdate;
  std::ranges::copy(job.tiles, staged->tiles.begin());
  stageHashed(payload, staged->blocks.data());
  const SmallPush push{payload.tag,
                       payload.iv,
                       slotOf(payload.key),
                       slotOf(payload.nonceMask),
                       blocksOf(payload.aad),
                       hashedBlocksOf(payload),
                       static_cast<uint32_t>(job.tiles.size()),
                       dictionarySize(job.update, payload.ciphertext.size()) / 4,
                       job.followsLatest ? 1U : 0U};
  commands.begin();
  commands.stage("small-update");
  commands.dispatch({pipeline_,
                     {job.verdict, job.keys, staged_.range(), job.order},
                     viewOf(&push, sizeof push),
                     {1, 1},
                     job.desktop.view()});
}

}  // namespace pxc::vk
