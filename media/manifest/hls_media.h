// An HLS media playlist, and the syntax that it shares with a multivariant one.
#pragma once

#include "media/manifest/presentation.h"

namespace pxc::media::hls {

// Calls the action for each tag with its name and value, and for each URI with an empty name. It adds the
// line's number to an error.
void forEachLine(ByteView playlist,
                 const std::function<void(std::string_view tag, std::string_view value)>& action);
// Returns an attribute's value without its quotes, or "".
std::string_view attributeIn(std::string_view list, std::string_view name);

// Times are in microseconds.
struct MediaPlaylist {
  struct Entry {
    Resource media;  // its URL is as the playlist gives it
    std::shared_ptr<const Resource> map;
    int64_t start;  // from the first entry's
    uint64_t discontinuity;
    bool isGap;
  };

  static MediaPlaylist parse(const ResourceReader::Document& document);

  std::string url;
  std::vector<Entry> entries{};
  int64_t duration = 0;
  int64_t firstSequence = 0;
  int64_t targetDuration = 0;
  int64_t holdBack = 0;
  std::optional<int64_t> date{};  // of the first entry, since 1970
  bool isComplete = false;
  bool hasEndTag = false;
  bool isEvent = false;
};

}  // namespace pxc::media::hls
