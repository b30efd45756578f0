// Opens and draws a small update in one dispatch, where the general path takes five stages.
#pragma once

#include "vk/desktop/stages.h"

namespace pxc::vk {

struct SmallUpdateJob {
  const SealedPayload& payload;
  const Picture& update;
  std::span<const Tile> tiles;
  bool followsLatest;  // whether it is skipped unless the update before it was applied
  Range verdict;
  Range keys;
  Range order;
  const Image& desktop;
};

// It serves one update in flight.
class SmallUpdate {
 public:
  SmallUpdate(const Device& device, PipelineCache& pipelines);

  static bool suits(const SealedPayload& payload, const Picture& update, size_t tileCount);
  // Begins the command buffer. The verdict gets the faults of vk/cipher/records.h.
  void record(Commands& commands, const SmallUpdateJob& job);

 private:
  const Pipeline& pipeline_;
  DeviceBuffer staged_;
};

}  // namespace pxc::vk
