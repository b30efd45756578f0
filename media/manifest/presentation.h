// What a manifest offers, in DASH's terms. An HLS variant is a representation, and a rendition is an
// adaptation set.
#pragma once

#include "media/ffmpeg.h"
#include "media/manifest/segment_index.h"

namespace pxc::media {

constexpr uint64_t kMaxManifestSize = 16 * kMiB;
constexpr size_t kMaxPeriods = 1024;
constexpr size_t kMaxAdaptationSets = 64;    // in a period
constexpr size_t kMaxRepresentations = 256;  // in an adaptation set
// Longer ids, codecs, languages and labels are cut to this.
constexpr size_t kMaxManifestWord = 256;

inline std::string manifestWord(std::string_view text) {
  return std::string(text.substr(0, kMaxManifestWord));
}

// Reads what a manifest names. The URLs are absolute.
class ResourceReader : public NonCopyable {
 public:
  struct Document {
    Bytes bytes;
    std::string url;  // after any redirects
  };

  virtual Document readManifest(const std::string& url) = 0;
  // Unlike a segment's range, this one may reach past the end.
  virtual Bytes readUpTo(const Resource& resource) = 0;
  // Returns the server's time, in microseconds since 1970.
  virtual int64_t now() const = 0;
};

struct Representation {
  std::string id;
  uint64_t bandwidth = 0;  // in bits a second
  std::string codecs{};
  Size size{};
  std::string group{};  // a player may switch only within one
  std::optional<KeyId> keyId{};
  std::optional<Scheme> scheme{};
  std::function<SegmentIndex(ResourceReader&)> readIndex{};

  // Returns a name that is the same for codecs that one decoder takes, or "" if the codec is unknown.
  std::string family() const;
};

// What identifies a track from one period to the next.
struct TrackLabel {
  AVMediaType kind;
  std::string id{};
  std::string language{};
  std::string title{};
  std::string role{};
  bool isDefault = false;
  bool isForced = false;
};

struct AdaptationSet {
  TrackLabel label;
  std::vector<Representation> representations{};  // never empty

  // Throws past the limit.
  void add(Representation representation);
};

// Times are in microseconds.
struct Period {
  int64_t start = 0;
  int64_t end = INT64_MAX;
  // All the video is in one set, which comes first. It may have audio in its segments too.
  std::vector<AdaptationSet> sets{};
  std::vector<std::string> leftOut{};

  // Throws past the limit.
  AdaptationSet& add(TrackLabel label);
};

struct Presentation {
  const char* format;             // "dash" or "hls"
  std::vector<Period> periods{};  // neither this nor a period is empty
  bool mayGainPeriods = false;
  std::string updateUrl{};  // if this is empty, only the representations' own playlists change
  std::string title{};
  std::optional<int64_t> availabilityStartTime{};  // of live DASH, in microseconds since 1970
};

// Ranks how well the set continues a track. It does so at all only if the first element is true.
std::array<bool, 6> matchOf(const AdaptationSet& set, const TrackLabel& label, const std::string& family);
// Returns the set of this period that continues a track, or null.
const AdaptationSet* findContinuation(const Period& period, const TrackLabel& label,
                                      const std::string& family);
// Resolves a URL in a manifest. Throws if it is malformed or too long.
std::string resolveUrl(const std::string& base, std::string_view reference);

}  // namespace pxc::media
