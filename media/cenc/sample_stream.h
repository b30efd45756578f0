// One part of a title: a file, or what a manifest has for one track. Its tracks share a timeline with the
// other parts', which may start at any time.
#pragma once

#include "media/cenc/coverage.h"
#include "media/cenc/track.h"
#include "media/packet_reader.h"
#include "media/source.h"

namespace pxc::media {

struct StreamHeader {
  std::vector<CencTrack> tracks{};
  // These are in microseconds. Subtitles do not decide where a title starts.
  std::optional<int64_t> start{};
  std::optional<int64_t> end{};
  const char* container = "";          // for messages
  Contents metadata{};                 // the tags, chapters and attachments
  std::vector<std::string> leftOut{};  // describes each track that is not read
  bool hasCuts = false;                // an edit list cannot be followed
};

class SampleStream : public NonCopyable {
 public:
  const StreamHeader& header() const { return header_; }

  // Returns nothing at the end. An empty packet says only that the stream has reached its decoding time.
  virtual std::optional<TrackPacket> next() = 0;
  // Reads to the end, and returns each track's coverage.
  virtual std::vector<Coverage> survey();
  // These are as PacketReader's.
  virtual bool canSeek() const = 0;
  virtual void seek(int64_t microseconds) = 0;
  virtual void interrupt() = 0;
  virtual std::optional<LiveWindow> liveWindow() const { return std::nullopt; }

 protected:
  StreamHeader header_;
};

struct StreamOptions {
  // Without a handler, damage throws. With one, it is reported and left out.
  DamageHandler onDamage{};
  // The source is some of a manifest's segments, each of which is known to be whole.
  bool isExcerpt = false;
  // The source is loose segments, of which only a gap in the times can show that one is missing.
  bool isJoined = false;
};

// Takes MP4, WebM, a transport stream, packed audio, WebVTT or TTML.
std::unique_ptr<SampleStream> openSampleStream(std::unique_ptr<Source> source, const StreamOptions& options);

}  // namespace pxc::media
