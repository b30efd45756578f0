#include "media/mp4/data_track.h"

#include "media/mp4/movie.h"

namespace pxc::mp4 {
namespace {

constexpr uint32_t kGoProTag = MKTAG('g', 'p', 'm', 'd');
constexpr std::array<std::string_view, 2> kKeptPaths = {"mdia/hdlr", "mdia/minf/stbl/stsd"};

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

uint32_t idOfTrack(ByteView trak) {
  FullBox header(requireBox(trak, "tkhd"));
  header.wide();
  header.wide();
  return header.number<uint32_t>();
}

// FFmpeg does not say which of several sample entries a sample has, so such a track cannot be kept.
Bytes boxesToKeep(ByteView trak, const std::map<uint32_t, uint32_t>& sourceIndices) {
  if (FullBox(requireBox(trak, kKeptPaths[1])).number<uint32_t>() != 1) return {};
  Bytes kept = boxOf("tref", {renumbered(findBox(trak, "tref").value_or(ByteView()), sourceIndices)});
  for (const std::string_view path : kKeptPaths) append(kept, boxOf(typeAt(path), {requireBox(trak, path)}));
  return kept;
}

}  // namespace

void keepDataTrackBoxes(const media::Input& input, const media::Location& location) {
  const std::span streams(input->streams, input->nb_streams);
  if (std::ranges::none_of(streams, [](const AVStream* stream) { return isUnknownData(*stream->codecpar); }))
    return;
  std::map<uint32_t, uint32_t> sourceIndices;
  for (const AVStream* stream : streams) sourceIndices.emplace(stream->id, stream->index);
  media::Source source(location);
  for (const Box& box : boxesIn(findMovieBox(source).body)) {
    const auto index = box.type == "trak" ? sourceIndices.find(idOfTrack(box.body)) : sourceIndices.end();
    if (index != sourceIndices.end() && isUnknownData(*streams[index->second]->codecpar))
      media::setExtradata(*streams[index->second]->codecpar, boxesToKeep(box.body, sourceIndices));
  }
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
