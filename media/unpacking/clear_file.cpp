#include "media/unpacking/clear_file.h"

#include <map>

#include "media/ffmpeg_releases.h"
#include "media/payload.h"
#include "media/track_setup.h"
#include "media/unpacking/metadata.h"

namespace pxc::media {
namespace {

constexpr int kOpusRate = 48000;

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
    : container_(name, contents.container),
      muxer_(container_.format(), url, name),
      tracks_(contents.tracks.size()) {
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
  Options options;
  for (const std::string& what : addTagsAndChapters(muxer_, options, container_, contents)) leaveOut(what);
  muxer_.start(options);
  for (const auto& [stream, bytes] : covers) {
    const Packet packet = packetOf(bytes);
    packet->pts = packet->dts = 0;
    muxer_.write(stream->index, *packet, stream->time_base);
  }
}

void ClearWriter::leaveOut(const std::string& what) {
  losses_.push_back(
      fmt::format("left out: {}, which {} cannot hold{}", what, container_.name(), container_.advice()));
}

void ClearWriter::addTrack(const TrackInfo& info, Track& track, int64_t origin) {
  if (!container_.holds(info)) {
    track.conversion = Conversion::find(info, container_);
    const bool isUsable = info.parameters->codec_id != AV_CODEC_ID_NONE &&
                          (info.parameters->width > 0 || info.parameters->sample_rate > 0);
    if (!track.conversion && isDense(info.type()) && isUsable) {
      fail(PXC_ERROR_ARGUMENT, "{} cannot hold {} {}{}", container_.name(), info.codecName(),
           av_get_media_type_string(info.type()), container_.advice());
    }
    if (!track.conversion) return leaveOut(info.describe());
    losses_.push_back(fmt::format("converted: {}, to {}, since {} cannot hold it", info.describe(),
                                  track.conversion->info().codecName(), container_.name()));
  }
  track.stream = &container_.addStream(muxer_, track.conversion ? track.conversion->info() : info);
  track.timeBase = info.timeBase;
  track.origin = av_rescale_q(origin, kMicroseconds, info.timeBase);
  if (!kMatroskaAddsPreSkip && container_.isMatroska() && info.parameters->codec_id == AV_CODEC_ID_OPUS)
    track.origin += av_rescale_q(info.parameters->initial_padding, {1, kOpusRate}, info.timeBase);
  track.codec = findNalCodec(info.codecName());
  if (track.codec != nullptr)
    bestEffort(
        [&] { track.lengthSize = track.codec->parseConfig(extradataOf(*info.parameters)).lengthSize; });
  if (appearanceOf(info).orientation != 0 && !container_.isMp4() &&
      info.parameters->codec_id != AV_CODEC_ID_MJPEG)
    losses_.emplace_back("the video's rotation is lost; .mp4 and .mov keep it");
}

void ClearWriter::writeHeld(Track& track, int64_t duration) {
  const Packet packet = std::move(track.held);
  const AVRational timeBase = track.stream->time_base;
  if (packet->duration == 0) packet->duration = std::max<int64_t>(duration, 0);
  packet->pts = av_sat_add64(packet->pts, track.origin);
  packet->dts = av_sat_add64(packet->dts, track.origin);
  const bool repeatsTime = std::exchange(track.latestInSource, packet->dts) == packet->dts;
  av_packet_rescale_ts(packet.get(), track.timeBase, timeBase);
  // Some containers let packets share a tick. They do if they shared a time before, or are shorter than a
  // tick.
  const bool mayShare =
      (container_.format()->flags & AVFMT_TS_NONSTRICT) != 0 &&
      (repeatsTime || (track.stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && packet->duration <= 1));
  if (track.latest) packet->dts = std::max(packet->dts, av_sat_add64(*track.latest, mayShare ? 0 : 1));
  track.latest = packet->dts;
  packet->pts = std::max(packet->pts, packet->dts);
  muxer_.interleave(track.stream->index, *packet, timeBase);
}

void ClearWriter::hold(Track& track, Packet packet) {
  if (packet->size == 0 && packet->side_data_elems == 0) return;
  if (track.held) writeHeld(track, av_sat_sub64(packet->dts, track.held->dts));
  if (!isHidden(*packet)) track.latestShown = std::max(track.latestShown, packet->pts);
  track.held = std::move(packet);
  if (track.held->duration > 0 || !isDense(track.stream->codecpar->codec_type)) writeHeld(track, 0);
}

// The output has one decoder configuration for each track, so a later one's parameter sets go in band, at
// each key frame so that a seek finds them.
Packet ClearWriter::withCurrentSets(Track& track, Packet packet) {
  if (track.codec == nullptr) return packet;
  const ByteView config = newExtradataOf(*packet);
  if (!config.empty()) {
    DecoderConfig parsed = track.codec->parseConfig(config);
    if (parsed.lengthSize != track.lengthSize && track.stream->codecpar->extradata_size > 0)
      fail(PXC_ERROR_UNSUPPORTED, "a track changes the framing of its NAL units part way");
    track.lengthSize = parsed.lengthSize;
    track.laterSets = std::move(parsed.parameterSets);
  }
  if (config.empty() && (track.laterSets.empty() || !isKeyFrame(*packet))) return packet;
  Packet longer = withParameterSets(*packet, track.laterSets, track.lengthSize);
  if (track.stream->codecpar->extradata_size > 0) av_packet_free_side_data(longer.get());
  return longer;
}

void ClearWriter::write(uint32_t track, Packet packet, uint8_t orientation) {
  Track& state = tracks_.at(track);
  if (state.stream == nullptr) return;
  if (state.conversion) {
    for (Packet& converted : state.conversion->convert(*packet)) hold(state, std::move(converted));
    return;
  }
  // The muxer's edit list hides what comes before 0, and nothing else.
  if (isHidden(*packet) && state.stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
      !(container_.isMp4() && av_sat_add64(packet->pts, state.origin) < 0))
    ++uncoveredCount_;
  hold(state, orientation != 0 && !container_.isMp4() ? withExifOrientation(*packet, orientation)
                                                      : withCurrentSets(state, std::move(packet)));
}

void ClearWriter::endTrack(uint32_t track, int64_t time) {
  Track& state = tracks_.at(track);
  if (state.held) writeHeld(state, av_sat_sub64(time, state.latestShown));
}

std::vector<std::string> ClearWriter::losses() const {
  std::vector<std::string> all = losses_;
  if (uncoveredCount_ > 0)
    all.push_back(
        fmt::format("{} pictures that the video's edit list hides are shown in the output", uncoveredCount_));
  return all;
}

}  // namespace pxc::media
