// All that a video holds besides its packets: its tracks, tags, chapters and attachments.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "media/ffmpeg.h"

namespace pxc::media {

// Names and values are any bytes but zero, as the source had them.
struct Tags {
  std::vector<std::pair<std::string, std::string>> entries{};

  static Tags of(const AVDictionary* dictionary);
  void addTo(AVDictionary** dictionary) const;
  // Ignores the name's case. Returns an empty string if there is no such tag.
  std::string find(const char* name) const;
};

struct SideData {
  AVPacketSideDataType type;
  Bytes bytes;
};

struct TrackInfo {
  CodecParameters parameters;
  AVRational timeBase;
  AVRational frameRate{0, 1};
  AVRational pixelAspect{0, 1};  // the container's, which overrides the codec's
  int disposition = 0;           // of AV_DISPOSITION flags
  Tags tags{};
  std::vector<SideData> sideData{};
  // The track's place among the source's. A rendition that was added for playing has none.
  std::optional<uint32_t> sourceIndex{};

  static TrackInfo of(const AVStream& stream);
  AVMediaType type() const { return parameters->codec_type; }
  const SideData* findSideData(AVPacketSideDataType type) const;
};

struct Chapter {
  AVRational timeBase;
  int64_t start;
  int64_t end;
  Tags tags{};
};

// A font, a cover or any other file. Its tags give its name and media type.
struct Attachment {
  TrackInfo info;
  Bytes bytes{};
};

// The times of packets and chapters count from the video's start.
struct Contents {
  std::string container{};  // FFmpeg's name for the source's demuxer
  int64_t origin = 0;       // the time of the start in the source, in microseconds
  Tags tags{};
  // These have the indexes of the protected file's tracks. A sealed file's last track describes the others,
  // and has no entry.
  std::vector<TrackInfo> tracks{};
  std::vector<Chapter> chapters{};
  std::vector<Attachment> attachments{};
};

}  // namespace pxc::media
