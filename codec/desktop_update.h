// Updates to a desktop as the frame format describes them, and the interface of a backend that applies them.
#pragma once

#include <optional>

#include "codec/picture.h"

namespace pxc {

constexpr Size kTileSize = {64, 32};
constexpr uint32_t kMaxCursorSide = 256;

// In one message. They bound the work and the memory that a header can ask for.
constexpr uint32_t kMaxUpdateTiles = 8192;
constexpr uint32_t kMaxUpdateJpegs = 256;
constexpr uint32_t kMaxUpdateCopies = 16;

uint32_t tilesIn(Size size);

// Throws unless this release can apply it from a payload of that size.
void checkUpdate(const Picture& update, uint64_t payloadSize);
// The bytes before the first rectangle's, in an update that has passed its check.
uint32_t dictionarySize(const Picture& update, uint64_t payloadSize);

// Keeps a desktop and its cursor, and works on several updates at once.
class DesktopDecoder : public NonCopyable {
 public:
  // Only Applied changes anything. Skipped means that the update before it was not applied.
  enum class Result { Applied, Forged, Malformed, Skipped };

  // False if submitting it would allocate on the word of its header.
  virtual bool isReadyFor(const Picture& update) const = 0;
  // Takes an update that has passed its check, when there is room for it. Unless it `standsAlone`, it depends
  // on the one before it in flight. One of a new size must be alone in flight until it is retired.
  virtual void submit(const SealedPayload& payload, const Picture& update, bool standsAlone) = 0;
  // Of the oldest update in flight. Nothing if it is not done, and `wait` is false.
  virtual std::optional<Result> retire(bool wait) = 0;
};

}  // namespace pxc
