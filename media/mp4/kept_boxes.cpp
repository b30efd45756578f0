#include "media/mp4/kept_boxes.h"

#include "codec/nal_codec.h"
#include "media/mp4/headers.h"
#include "media/mp4/movie.h"

namespace pxc::mp4 {
namespace {

constexpr uint32_t kGoProTag = MKTAG('g', 'p', 'm', 'd');
constexpr std::array<std::string_view, 2> kKeptPaths = {"mdia/hdlr", kSampleEntries};

std::string_view typeAt(std::string_view path) { return path.substr(path.size() - 4); }

bool isUnknownData(const AVCodecParameters& parameters) {
  return parameters.codec_type == AVMEDIA_TYPE_DATA && parameters.codec_id == AV_CODEC_ID_NONE &&
         parameters.codec_tag != MKTAG('t', 'm', 'c', 'd');
}

// Returns a `tref` body whose tracks are renumbered, without those that have no new number.
Bytes renumbered(ByteView references, const std::map<uint32_t, uint32_t>& numbers) {
  Bytes all;
  for (const Box& kind : boxesIn(references)) {
    Bytes tracks;
    for (size_t at = 0; at + 4 <= kind.body.size(); at += 4) {
      const auto found = numbers.find(static_cast<uint32_t>(readBigEndian(kind.body.subspan(at, 4))));
      if (found != numbers.end()) appendBigEndian(tracks, found->second, 4);
    }
    if (!tracks.empty()) append(all, boxOf(kind.type, {tracks}));
  }
  return all;
}

bool hasOneSampleEntry(ByteView trak) {
  return FullBox(requireBox(trak, kSampleEntries)).number<uint32_t>() == 1;
}

std::vector<Box> boxesInVisualEntry(ByteView entry) {
  return boxesIn(entry.subspan(std::min(kVisualEntryFieldsSize, entry.size())));
}

// FFmpeg does not say which of several sample entries a sample has, so such a track cannot be kept.
Bytes boxesToKeep(ByteView trak, const std::map<uint32_t, uint32_t>& sourceIndices) {
  if (!hasOneSampleEntry(trak)) return {};
  Bytes kept = boxOf("tref", {renumbered(findBox(trak, "tref").value_or(ByteView()), sourceIndices)});
  for (const std::string_view path : kKeptPaths) append(kept, boxOf(typeAt(path), {requireBox(trak, path)}));
  return kept;
}

}  // namespace

void keepBoxes(const media::Input& input, const media::Location& location, media::TrackInfo& video) {
  const std::span streams(input->streams, input->nb_streams);
  if (location.isNetwork &&
      std::ranges::none_of(streams, [](const AVStream* stream) { return isUnknownData(*stream->codecpar); }))
    return;
  std::map<uint32_t, uint32_t> sourceIndices;
  for (const AVStream* stream : streams) sourceIndices.emplace(stream->id, stream->index);
  media::Source source(location);
  const LoadedBox movie = findMovieBox(source);
  for (const Box& box : boxesIn(movie.body)) {
    const auto index = box.type == "trak" ? sourceIndices.find(idOfTrack(box.body)) : sourceIndices.end();
    if (index == sourceIndices.end()) continue;
    AVCodecParameters& parameters = *streams[index->second]->codecpar;
    if (isUnknownData(parameters)) media::setExtradata(parameters, boxesToKeep(box.body, sourceIndices));
    // Older codecs' entries may have a palette among their boxes.
    if (index->second != video.sourceIndex || findNalCodec(video.codecName()) == nullptr ||
        !hasOneSampleEntry(box.body))
      continue;
    const Box entry = firstSampleEntry(box.body);
    if (!boxesInVisualEntry(entry.body).empty())
      video.sideData.push_back({media::SideData::kSampleEntry, boxOf(entry.type, {entry.body})});
  }
}

Bytes withSampleEntryBoxes(ByteView trak, ByteView sourceEntry) {
  const Box written = firstSampleEntry(trak);
  const std::vector<Box> present = boxesInVisualEntry(written.body);
  Bytes body(written.body.begin(), written.body.end());
  for (const Box& box : boxesInVisualEntry(findBox(sourceEntry, written.type).value_or(ByteView()))) {
    if (box.type != std::string(4, '\0') && std::ranges::count(present, box.type, &Box::type) == 0)
      append(body, boxOf(box.type, {box.body}));
  }
  return withSampleEntry(trak, {written.type, body});
}

bool hasKeptBoxes(const media::TrackInfo& track) {
  const ByteView kept = media::extradataOf(*track.parameters);
  return isUnknownData(*track.parameters) && kept.size() > 8 &&
         std::ranges::equal(kept.subspan(4, 4), viewOf("tref"));
}

media::TrackInfo standInFor(const media::TrackInfo& track) {
  media::TrackInfo standIn = track.copy();
  standIn.parameters->codec_id = AV_CODEC_ID_BIN_DATA;
  standIn.parameters->codec_tag = kGoProTag;
  media::setExtradata(*standIn.parameters, {});
  return standIn;
}

Bytes withKeptBoxes(ByteView trak, ByteView kept, const std::map<uint32_t, uint32_t>& trackIds) {
  Bytes edited(trak.begin(), trak.end());
  for (const std::string_view path : kKeptPaths)
    edited = withBox(edited, path, requireBox(kept, typeAt(path)));
  const Bytes references = renumbered(requireBox(kept, "tref"), trackIds);
  return references.empty() ? edited : withBox(edited, "tref", references);
}

}  // namespace pxc::mp4
