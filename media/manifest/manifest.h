// A DASH or HLS manifest, with what has been fetched to understand it.
#pragma once

#include <map>

#include "media/cenc/track.h"
#include "media/manifest/fetcher.h"

namespace pxc::media {

constexpr const char* kManifestExtensions = "mpd,m3u8,m3u";

// What one track has at present, over all the periods. Times are in microseconds.
struct Availability {
  int64_t start = 0;
  int64_t end = 0;
  int64_t maxSegmentDuration = 0;
  int64_t liveDelay = 0;
  bool isLive = false;
  bool keepsAll = false;
};

// Only `outline` may be used while another thread reads its streams.
class Manifest : public NonCopyable {
 public:
  struct Outline {
    std::string name;
    const char* format = "";
    Availability video{};  // when the manifest was opened
    Size size{};           // of the largest video, or 0 if the manifest does not say
    bool hasVideo = false;

    int64_t duration() const { return video.isLive ? 0 : video.end - video.start; }
  };

  explicit Manifest(const Location& location);

  const Outline& outline() const { return outline_; }
  Fetcher& fetcher() { return fetcher_; }
  // References into this last until the next refresh.
  const Presentation& presentation() const { return presentation_; }
  // Returns the longest period, or the current one of a live stream. Its sets are the title's tracks.
  const Period& mainPeriod();
  const SegmentIndex& indexOf(const Representation& representation);
  // `choose` returns the track's representation in a period.
  Availability availabilityOf(const std::function<const Representation&(const Period&)>& choose);
  // Returns the bytes as they are stored.
  std::shared_ptr<const Bytes> initialisation(const Resource& resource);
  // Asks the manifest, and then the initialisation segment.
  TrackEncryption encryptionOf(const Representation& representation);
  // Reads a live manifest again.
  void refresh();

 private:
  Fetcher fetcher_;
  Presentation presentation_{""};
  Outline outline_;
  std::map<const Representation*, SegmentIndex> indexes_;
  size_t indexesWeight_ = 0;
  int64_t restartDelay_ = 0;  // how much later than the first the live stream's latest encoder started
  std::vector<std::pair<Resource, std::shared_ptr<const Bytes>>> initialisations_;
};

// Throws, and says that it was that manifest which could not be read.
[[noreturn]] void failManifest(const std::string& name, const Error& error);

}  // namespace pxc::media
