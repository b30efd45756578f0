#include "media/contents.h"

#include <algorithm>

#include "media/ffmpeg_releases.h"

namespace pxc::media {
namespace {

// FFmpeg reads most side data as a struct, whatever its size says, and its structs grow between releases.
constexpr size_t kSideDataPadding = 2 * kKiB;

template <typename Add>
void addPadded(const SideData& data, const Add& add) {
  if (data.type >= AV_PKT_DATA_NB) return;  // only a later FFmpeg knows it
  auto* bytes = static_cast<uint8_t*>(allocated(av_mallocz(data.bytes.size() + kSideDataPadding)));
  std::ranges::copy(data.bytes, bytes);
  if (add(bytes)) return;
  av_free(bytes);
  throw std::bad_alloc();
}

}  // namespace

Tags Tags::of(const AVDictionary* dictionary) {
  Tags tags;
  for (const AVDictionaryEntry* entry = nullptr;
       (entry = av_dict_get(dictionary, "", entry, AV_DICT_IGNORE_SUFFIX)) != nullptr;)
    tags.entries.emplace_back(entry->key, entry->value);
  return tags;
}

void Tags::addTo(AVDictionary** dictionary) const {
  for (const auto& [name, value] : entries)
    check(av_dict_set(dictionary, name.c_str(), value.c_str(), AV_DICT_MULTIKEY), "write a tag");
}

std::string Tags::find(const char* name) const {
  const auto found = std::ranges::find_if(
      entries, [name](const auto& entry) { return strcasecmp(entry.first.c_str(), name) == 0; });
  return found != entries.end() ? found->second : "";
}

void SideData::addTo(AVStream& stream) const {
  if (type == kSampleEntry) return;
  addPadded(*this, [&](uint8_t* copy) {
    return addSideData(stream, static_cast<AVPacketSideDataType>(type), copy, bytes.size());
  });
}

void SideData::addTo(AVPacket& packet) const {
  addPadded(*this, [&](uint8_t* copy) {
    return av_packet_add_side_data(&packet, static_cast<AVPacketSideDataType>(type), copy, bytes.size()) >= 0;
  });
}

TrackInfo TrackInfo::of(const AVStream& stream) {
  TrackInfo info{.parameters = copyOf(*stream.codecpar),
                 .timeBase = stream.time_base,
                 .frameRate = stream.avg_frame_rate.den > 0 ? stream.avg_frame_rate : AVRational{0, 1},
                 .pixelAspect = stream.sample_aspect_ratio,
                 .disposition = stream.disposition,
                 .tags = Tags::of(stream.metadata),
                 .sourceIndex = stream.index};
  for (const AVPacketSideData& data : sideDataOf(stream))
    info.sideData.push_back({data.type, {data.data, data.data + data.size}});
  return info;
}

TrackInfo TrackInfo::copy() const {
  return {copyOf(*parameters), timeBase,      frameRate, pixelAspect, disposition, tags, sideData,
          sourceIndex,         peakLuminance, mp4Entry};
}

std::string TrackInfo::codecLabel() const {
  if (parameters->codec_id != AV_CODEC_ID_NONE || mp4Entry.empty()) return codecName();
  return {mp4Entry.begin() + 4, mp4Entry.begin() + 8};
}

const uint8_t* TrackInfo::findSideData(AVPacketSideDataType type, size_t size) const {
  const auto found = std::ranges::find(sideData, uint32_t{type}, &SideData::type);
  return found != sideData.end() && found->bytes.size() >= size ? found->bytes.data() : nullptr;
}

std::string TrackInfo::describe() const {
  const char* kind = type() == AVMEDIA_TYPE_SUBTITLE ? "subtitles" : av_get_media_type_string(type());
  std::vector<std::string> words;
  if (parameters->codec_id != AV_CODEC_ID_NONE) words.emplace_back(codecName());
  for (const char* name : {"language", "title", "filename"}) {
    if (const std::string value = tags.find(name); !value.empty() && value != "und") words.push_back(value);
  }
  return (kind != nullptr ? kind : "data") +
         (words.empty() ? "" : fmt::format(" ({})", fmt::join(words, ", ")));
}

}  // namespace pxc::media
