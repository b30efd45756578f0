// Opens the streams of a manifest as one title.
#pragma once

#include "base/key_file/key_file.h"
#include "media/cenc/reader.h"
#include "media/manifest/manifest.h"

namespace pxc::media {

struct StreamingOptions {
  // A player prefers what its GPU decodes, and joins a live stream near its edge. Otherwise the best quality
  // is recorded, from the start of a live stream that keeps its segments.
  bool isForPlayer = false;
  bool adapts = false;  // the quality follows the bandwidth
  // This is called before keys are kept on the host, for segments that are encrypted whole. It may throw.
  std::function<void()> onHostDecryption{};
  // Without a handler, a segment that cannot be had throws. But in a live stream or in subtitles, it is
  // skipped with a warning.
  DamageHandler onDamage{};
  NoticeHandler onWarning{};
  // Once this returns true, the streams end with the segments that have been fetched.
  std::function<bool()> isStopped{};
};

// The manifest must outlive the reader, which uses it from a thread of its own. The keys are needed only
// during this call.
std::unique_ptr<CencReader> openStreams(Manifest& manifest, const KeyFile& keys, StreamingOptions options);

}  // namespace pxc::media
