// Updates to a desktop as the frame format describes them, and the interface of a backend that applies them.
#pragma once

#include <optional>

#include "codec/picture.h"

namespace pxc {

constexpr Size kTileSize = {64, 32};
constexpr uint32_t kMaxCursorSide = 256;

// These limits apply to one message. They bound the work and the memory that a header can ask for.
constexpr uint32_t kMaxUpdateTiles = 8192;
constexpr uint32_t kMaxUpdateJpegs = 256;
constexpr uint32_t kMaxUpdateCopies = 16;

uint32_t tilesIn(Size size);

// Throws unless this release can apply the update from a payload of that size.
void checkUpdate(const Picture& update, uint64_t payloadSize);
// Returns the count of payload bytes before the first rectangle's. The update must have passed checkUpdate.
uint32_t dictionarySize(const Picture& update, uint64_t payloadSize);

// Keeps a desktop and its cursor, and works on several updates at once.
class DesktopDecoder : public NonCopyable {
 public:
  // Only Applied changes anything. Skipped means that the update before it was not applied.
  enum class Result { Applied, Forged, Malformed, Skipped };

  // Returns false if submitting the update would allocate memory on the word of its unauthenticated header.
  virtual bool isReadyFor(const Picture& update) const = 0;
  // The update must have passed checkUpdate, and there must be a free slot for it. Unless it `standsAlone`,
  // it depends on the update before it in flight. An update that changes the size must be alone in flight
  // until it is retired.
  virtual void submit(const SealedPayload& payload, const Picture& update, bool standsAlone) = 0;
  // Returns the result of the oldest update in flight, or nothing if that is unfinished and `wait` is false.
  virtual std::optional<Result> retire(bool wait) = 0;
};

}  // namespace pxc
