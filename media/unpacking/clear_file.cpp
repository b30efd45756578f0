#include "media/unpacking/clear_file.h"

#include "media/mp4/headers.h"
#include "media/mp4/kept_boxes.h"
#include "media/track_setup.h"
#include "media/unpacking/metadata.h"
#include "media/unpacking/sample_entry.h"

namespace pxc::media {
namespace {

// Puts an Exif segment with the one tag, 0x0112, behind the JPEG's first marker.
Packet withExifOrientation(const AVPacket& picture, uint8_t orientation) {
  constexpr std::array<uint8_t, 8> kExifValues = {1, 5, 2, 6, 4, 8, 3, 7};
  const ByteView jpeg = bytesOf(picture);
  Bytes result = fromHex(
                     "ffd8ffe10022"
                     "457869660000"
                     "4d4d002a00000008"
                     "0001"
                     "011200030000000100")
                     .value();
  result.push_back(kExifValues.at(orientation));
  result.resize(result.size() + 6);
  append(result, jpeg.subspan(std::min<size_t>(2, jpeg.size())));
  return withBytes(picture, result);
}

bool isDense(AVMediaType type) { return type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_AUDIO; }

}  // namespace

ClearWriter::ClearWriter(const std::string& url, const std::string& name, const Contents& contents)
    : url_(url),
      container_(name, contents.container),
      muxer_(container_.format(), url, name),
      tracks_(contents.tracks.size()),
      hasOriginal_(!contents.originalEndings.empty()) {
  if (container_.isMp4() && !pathIn(url)) {
    fail(PXC_ERROR_ARGUMENT,
         "{} is a pipe or a device, and {} needs a file in which to go back; name a file, or use -, which "
         "gets Matroska",
         name, container_.name());
  }
  if (const std::string& endings = contents.originalEndings; hasOriginal_) {
    losses_.push_back(
        fmt::format("the container is written anew; only a .{} file, if nothing is salvaged, gets every byte "
                    "of the source",
                    endings.substr(0, endings.find(','))));
  }
  // The streams are added in the source's order.
  std::multimap<uint32_t, std::function<void()>> additions;
  std::vector<std::pair<const AVStream*, ByteView>> covers;
  for (size_t i = 0; i < tracks_.size(); ++i) {
    if (const std::optional<uint32_t> index = contents.tracks[i].sourceIndex)
      additions.emplace(*index, [&, i] { addTrack(contents.tracks[i], tracks_[i], contents.origin); });
  }
  for (const Attachment& attachment : contents.attachments) {
    // Matroska's muxer numbers its tracks wrongly unless the attachments follow them.
    additions.emplace(container_.isMp4() ? attachment.info.sourceIndex.value_or(0) : UINT32_MAX, [&] {
      const AVStream* stream = addAttachment(muxer_, container_, attachment);
      if (stream == nullptr) return leaveOut(attachment.info.describe());
      if (container_.isMp4()) covers.emplace_back(stream, attachment.bytes);
    });
  }
  for (const auto& [index, add] : additions) add();
  if (container_.name() == "mpegts") addProgrammes(contents);
  Options options;
  for (const std::string& what : addTagsAndChapters(muxer_, options, container_, contents)) leaveOut(what);
  if (container_.isMp4()) {
    // These let `restoreBoxes` find each stream's track.
    for (AVStream* stream : std::span(muxer_.context().streams, muxer_.context().nb_streams))
      stream->id = stream->index + 1;
    options.set("use_stream_ids_as_track_ids", "1");
  }
  muxer_.start(options);
  for (const auto& [stream, bytes] : covers) {
    const Packet packet = packetOf(bytes);
    packet->pts = packet->dts = 0;
    muxer_.write(stream->index, *packet, stream->time_base);
  }
}

void ClearWriter::addProgrammes(const Contents& contents) {
  for (const Programme& programme : contents.programmes) {
    AVProgram* added = nullptr;
    for (const Track& track : tracks_) {
      if (!track.writer || std::ranges::count(programme.sourceIndices, track.sourceIndex) == 0) continue;
      added = allocated(av_new_program(&muxer_.context(), programme.number));
      av_program_add_stream_index(&muxer_.context(), programme.number, track.writer->stream().index);
    }
    if (added != nullptr) programme.tags.addTo(&added->metadata);
  }
}

void ClearWriter::leaveOut(const std::string& what) {
  losses_.push_back(
      fmt::format("left out: {}, which {} cannot hold{}", what, container_.name(), container_.advice()));
}

// The muxer writes a stand-in's samples as they are, and `restoreBoxes` then gives it the true sample entry.
std::optional<TrackInfo> ClearWriter::standInFor(const TrackInfo& given, Track& track) const {
  if (!container_.isMp4()) return std::nullopt;
  if (mp4::hasKeptBoxes(given)) {
    append(track.keptBoxes, extradataOf(*given.parameters));
    return mp4::standInFor(given);
  }
  if (given.mp4Entry.empty() || container_.name() == "mov") return std::nullopt;
  track.wholeEntry = given.mp4Entry;
  // The muxer parses E-AC-3, and joins its short frames.
  if (container_.holds(given) && given.parameters->codec_id != AV_CODEC_ID_EAC3) return std::nullopt;
  TrackInfo standIn = given.copy();
  standIn.parameters->codec_id = given.type() == AVMEDIA_TYPE_VIDEO ? AV_CODEC_ID_MPEG4 : AV_CODEC_ID_ALAC;
  standIn.parameters->codec_tag = 0;
  return standIn;
}

void ClearWriter::addTrack(const TrackInfo& given, Track& track, int64_t origin) {
  track.sourceIndex = given.sourceIndex.value_or(0);
  const std::optional<TrackInfo> standIn = standInFor(given, track);
  const TrackInfo& info = standIn ? *standIn : given;
  // The MP4 muxer refuses a track of time codes, but makes one from the video's tag.
  if (container_.name() == "mp4" && info.parameters->codec_tag == MKTAG('t', 'm', 'c', 'd')) return;
  if (!container_.holds(info)) {
    track.conversion = Conversion::find(info, container_);
    if (!track.conversion && !info.mp4Entry.empty()) {
      fail(PXC_ERROR_ARGUMENT, "{} cannot hold {} {}; end the output's name in .mp4", container_.name(),
           info.codecLabel(), av_get_media_type_string(info.type()));
    }
    const bool isUsable = info.parameters->codec_id != AV_CODEC_ID_NONE &&
                          (info.parameters->width > 0 || info.parameters->sample_rate > 0);
    if (!track.conversion && isDense(info.type()) && isUsable) {
      fail(PXC_ERROR_ARGUMENT, "{} cannot hold {} {}{}", container_.name(), info.codecName(),
           av_get_media_type_string(info.type()), container_.advice());
    }
    if (!isWritable(info))
      return losses_.push_back(
          fmt::format("left out: {}, whose codec FFmpeg does not know", info.describe()));
    if (!track.conversion) return leaveOut(info.describe());
    losses_.push_back(fmt::format("converted: {}, to {}, since {} cannot hold it", info.describe(),
                                  track.conversion->info().codecName(), container_.name()));
  }
  track.writer = std::make_unique<TrackWriter>(muxer_, container_,
                                               track.conversion ? track.conversion->info() : info, origin);
  noteSideData(info, track);
}

void ClearWriter::noteSideData(const TrackInfo& info, Track& track) {
  if (container_.isMp4() && baseTagOf(info.parameters->codec_tag) != 0)
    track.dolbyVisionTag = info.parameters->codec_tag;
  if (appearanceOf(info).orientation != 0 && !container_.isMp4() &&
      info.parameters->codec_id != AV_CODEC_ID_MJPEG)
    losses_.push_back(
        fmt::format("the video's rotation is lost{}", hasOriginal_ ? "" : "; .mp4 and .mov keep it"));
  const auto entry = std::ranges::find(info.sideData, SideData::kSampleEntry, &SideData::type);
  if (entry != info.sideData.end() && container_.isMp4()) track.sourceEntry = entry->bytes;
  const auto dolbyVision = std::ranges::find(info.sideData, AV_PKT_DATA_DOVI_CONF, &SideData::type);
  if (dolbyVision == info.sideData.end() || container_.name() == "mp4" || container_.isMatroska()) return;
  if (container_.isMp4()) {
    track.dolbyVisionRecord = dolbyVision->bytes;
  } else {
    losses_.emplace_back("the video's Dolby Vision record is lost; .mp4, .mov and .mkv keep it");
  }
}

void ClearWriter::write(uint32_t track, Packet packet, uint8_t orientation) {
  const std::unique_ptr<TrackWriter>& writer = tracks_.at(track).writer;
  const std::unique_ptr<Conversion>& conversion = tracks_[track].conversion;
  if (!writer) return;
  if (conversion) {
    conversion->convert(*packet, std::bind_front(&TrackWriter::write, writer.get()));
    return;
  }
  if (writer->uncovers(*packet)) ++uncoveredCount_;
  writer->write(orientation != 0 && !container_.isMp4() ? withExifOrientation(*packet, orientation)
                                                        : std::move(packet));
}

void ClearWriter::endTrack(uint32_t track, int64_t time) {
  const std::unique_ptr<TrackWriter>& writer = tracks_.at(track).writer;
  if (!writer) return;
  if (writer->stream().codecpar->codec_type == AVMEDIA_TYPE_VIDEO)
    videoEnd_ = std::max(videoEnd_, toMicroseconds(time, writer->timeBase()));
  if (writer->shortenLastCue(videoEnd_))
    losses_.push_back(
        fmt::format("a subtitle lasts longer than {} can say, so it ends with the video", container_.name()));
  writer->end(time);
}

bool ClearWriter::Track::needsEditing() const {
  return dolbyVisionTag != 0 || !dolbyVisionRecord.empty() || !sourceEntry.empty() || !keptBoxes.empty() ||
         !wholeEntry.empty() || (writer && writer->needsEditList());
}

Bytes ClearWriter::Track::edited(Bytes trak, const std::map<uint32_t, uint32_t>& trackIds) const {
  if (dolbyVisionTag != 0) trak = withSampleEntryType(trak, dolbyVisionTag);
  if (!sourceEntry.empty()) trak = mp4::withSampleEntryBoxes(trak, sourceEntry);
  if (!dolbyVisionRecord.empty())
    trak = mp4::withSampleEntryBoxes(trak, dolbyVisionEntryFor(trak, dolbyVisionRecord));
  if (!wholeEntry.empty()) trak = mp4::withSampleEntry(trak, mp4::boxesIn(wholeEntry).at(0));
  if (!keptBoxes.empty()) trak = mp4::withKeptBoxes(trak, keptBoxes, trackIds);
  return writer->needsEditList() ? writer->withEditList(trak) : trak;
}

// The muxer leaves out most tracks that have no packet, and adds some of its own.
void ClearWriter::restoreBoxes() const {
  std::map<uint32_t, const Track*> byId;
  for (const Track& track : tracks_) {
    if (track.writer) byId[track.writer->stream().id] = &track;
  }
  editTracks(url_, [&](std::vector<Bytes>& traks) {
    std::map<uint32_t, uint32_t> trackIds;
    for (const Bytes& trak : traks) {
      if (const auto found = byId.find(mp4::idOfTrack(trak)); found != byId.end())
        trackIds[found->second->sourceIndex] = found->first;
    }
    for (Bytes& trak : traks) {
      if (const auto found = byId.find(mp4::idOfTrack(trak)); found != byId.end())
        trak = found->second->edited(std::move(trak), trackIds);
    }
  });
}

void ClearWriter::finish() {
  muxer_.finish();
  if (std::ranges::any_of(tracks_, &Track::needsEditing)) restoreBoxes();
}

std::vector<std::string> ClearWriter::losses() const {
  std::vector<std::string> all = losses_;
  if (uncoveredCount_ > 0)
    all.push_back(
        fmt::format("{} pictures that the video's edit list hides are shown in the output", uncoveredCount_));
  return all;
}

}  // namespace pxc::media
