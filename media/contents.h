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

// FFmpeg only adds to its types of side data, and has about 40.
constexpr uint32_t kMaxSideDataType = 255;

struct SideData {
  // This type is not FFmpeg's, and only a track has it. See mp4/kept_boxes.h.
  static constexpr uint32_t kSampleEntry = 255;

  uint32_t type;  // an AVPacketSideDataType
  Bytes bytes;

  void addTo(AVStream& stream) const;
  void addTo(AVPacket& packet) const;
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
  // For HDR pictures, the peak in cd/m2 that their bitstream declares, or 0.
  uint16_t peakLuminance = 0;
  // The sample entry that an MP4 gets, in place of the muxer's own. It is empty unless the track comes from
  // an MP4 with Common Encryption.
  Bytes mp4Entry{};

  static TrackInfo of(const AVStream& stream);
  TrackInfo copy() const;
  AVMediaType type() const { return parameters->codec_type; }
  const char* codecName() const { return avcodec_get_name(parameters->codec_id); }
  // As codecName, but a codec that FFmpeg lacks is called by the type of its MP4 sample entry.
  std::string codecLabel() const;
  // Returns null unless there is side data of that type with at least that size.
  const uint8_t* findSideData(AVPacketSideDataType type, size_t size) const;
  // Returns words for a message, such as "audio (aac, fre, Commentary)".
  std::string describe() const;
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
  int64_t position = -1;  // of its bytes in the source, if they are left out of the remainder
};

// One of a transport stream's programmes.
struct Programme {
  int number;
  Tags tags{};
  std::vector<uint32_t> sourceIndices{};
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
  std::vector<Programme> programmes{};
  // Unless this is empty, every byte of the source is sealed, and a name with one of these endings gets them
  // back. They are separated by commas. See original_file.h.
  std::string originalEndings{};
};

}  // namespace pxc::media
