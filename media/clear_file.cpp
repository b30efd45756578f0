#include "media/clear_file.h"

#include <cstring>

#include "media/ffmpeg_releases.h"
#include "media/track_setup.h"

extern "C" {
#include <libavutil/avstring.h>
}

namespace pxc::media {
namespace {

struct ContainerTraits {
  std::string_view name;
  const char* audioCodecs;  // the codecs that it stores so that they can be decoded again
  bool holdsPcm;
  bool isMp4;  // it has orientation, an edit list and codec tags
};

// Muxers accept more codecs than these, and then write files that no player can read.
constexpr std::array kContainers = {
    ContainerTraits{"matroska", "aac,ac3,alac,dts,eac3,flac,mp2,mp3,opus,truehd,vorbis,pcm_s16le,pcm_s24le",
                    true, false},
    ContainerTraits{"mp4", "aac,ac3,alac,eac3,flac,mp2,mp3,opus", false, true},
    ContainerTraits{"mov", "aac,ac3,alac,mp3,pcm_s16le,pcm_s24le", true, true},
    ContainerTraits{"avi", "ac3,mp2,mp3,pcm_s16le", true, false}};

const AVOutputFormat* formatFor(const std::string& name) {
  const AVOutputFormat* format = av_guess_format(nullptr, name.c_str(), nullptr);
  return format != nullptr ? format : av_guess_format("matroska", nullptr, nullptr);
}

const ContainerTraits& traitsOf(const AVOutputFormat* format) {
  for (const ContainerTraits& traits : kContainers) {
    if (traits.name == format->name) return traits;
  }
  fail(PXC_ERROR_ARGUMENT, "unpack does not write {}; end the output's name in .mkv, .mp4, .mov or .avi",
       format->name);
}

// Returns a decoder if the container can hold the audio only as PCM.
std::unique_ptr<AudioDecoder> describeAudio(AVCodecParameters& parameters, const ClearTrack& track,
                                            const ContainerTraits& container) {
  const AVCodecParameters* audio = track.parameters.get();
  const char* codec = avcodec_get_name(audio->codec_id);
  if (av_match_name(codec, container.audioCodecs) != 0) {
    check(avcodec_parameters_copy(&parameters, audio), "describe the audio");
    return nullptr;
  }
  if (!container.holdsPcm)
    fail(PXC_ERROR_ARGUMENT, "{} cannot hold {} audio; end the output's name in .mkv", container.name, codec);
  parameters.codec_type = AVMEDIA_TYPE_AUDIO;
  parameters.codec_id = AV_CODEC_ID_PCM_F32LE;
  parameters.sample_rate = audio->sample_rate;
  av_channel_layout_default(&parameters.ch_layout, audio->ch_layout.nb_channels);
  return std::make_unique<AudioDecoder>(
      frames::Track{frames::TrackKind::Audio, timeBaseOf(track.timeBase), audioSetup(*audio)},
      AudioFormat{audio->sample_rate, audio->ch_layout.nb_channels});
}

void describePicture(AVStream& stream, const ClearTrack& track, const ContainerTraits& container) {
  const AVCodecID codec = track.parameters->codec_id;
  if (container.name == "avi" && codec != AV_CODEC_ID_MJPEG)
    fail(PXC_ERROR_ARGUMENT, "avi cannot hold these {} pictures; end the output's name in .mp4",
         avcodec_get_name(codec));
  check(avcodec_parameters_copy(stream.codecpar, track.parameters.get()), "describe the pictures");
  if (!container.isMp4) stream.codecpar->codec_tag = 0;
  stream.sample_aspect_ratio = track.parameters->sample_aspect_ratio;
  stream.avg_frame_rate = track.frameRate;
  // AVI has a place for a frame at every tick.
  if (container.name == "avi" && track.frameRate.num > 0) stream.time_base = av_inv_q(track.frameRate);
  if (track.orientation == 0) return;
  const DisplayMatrix matrix = displayMatrixOf(track.orientation);
  std::memcpy(newSideData(stream, AV_PKT_DATA_DISPLAYMATRIX, sizeof matrix), matrix.data(), sizeof matrix);
}

// Unless it is asked to, the MP4 muxer writes colour tags only if all three are given.
bool hasColourTag(const ClearTrack& track) {
  const ColourTags tags = colourTagsOf(*track.parameters);
  return track.parameters->codec_type == AVMEDIA_TYPE_VIDEO &&
         track.parameters->codec_id != AV_CODEC_ID_MJPEG &&
         (tags.primaries != kUnspecified || tags.transfer != kUnspecified || tags.matrix != kUnspecified ||
          tags.range == ColourTags::Range::Full);
}

// Puts an Exif segment with the one tag, 0x0112, behind the JPEG's first marker.
Bytes withExifOrientation(ByteView jpeg, uint8_t orientation) {
  constexpr std::array<uint8_t, 8> kExifValues = {1, 5, 2, 6, 4, 8, 3, 7};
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
  return result;
}

}  // namespace

ClearTrack ClearTrack::of(const frames::Track& track) {
  if (track.kind == frames::TrackKind::Audio)
    return {parseAudioSetup(track.setup), rationalOf(track.timeBase)};
  const PictureSetup setup = PictureSetup::parse(track.setup);
  const Picture& picture = setup.picture;
  CodecParameters parameters(allocated(avcodec_parameters_alloc()));
  parameters->codec_type = AVMEDIA_TYPE_VIDEO;
  parameters->codec_id = setup.h264 ? AV_CODEC_ID_H264 : AV_CODEC_ID_MJPEG;
  parameters->width = static_cast<int>(picture.size.width);
  parameters->height = static_cast<int>(picture.size.height);
  setColourTags(*parameters, setup.sourceTags());
  parameters->sample_aspect_ratio = rationalOf(picture.pixelAspect);
  if (setup.h264) setExtradata(*parameters, *setup.h264);
  return {std::move(parameters), rationalOf(track.timeBase), setup.frameRate, picture.orientation};
}

ClearWriter::ClearWriter(const std::string& url, const std::string& name, std::span<const ClearTrack> tracks)
    : format_(formatFor(name)), muxer_(format_, url, name) {
  const ContainerTraits& container = traitsOf(format_);
  for (const ClearTrack& track : tracks) {
    AVStream& stream = muxer_.addStream(track.timeBase);
    stream.disposition = track.isDefault ? AV_DISPOSITION_DEFAULT : 0;
    if (!track.language.empty())
      check(av_dict_set(&stream.metadata, "language", track.language.c_str(), 0), "name a language");
    std::unique_ptr<AudioDecoder> decoder;
    if (track.parameters->codec_type == AVMEDIA_TYPE_VIDEO) {
      describePicture(stream, track, container);
    } else {
      decoder = describeAudio(*stream.codecpar, track, container);
    }
    if (track.orientation != 0 && !container.isMp4 && track.parameters->codec_id != AV_CODEC_ID_MJPEG)
      losesOrientation_ = true;
    tracks_.push_back({&stream, track.timeBase, std::move(decoder)});
  }
  Options options;
  if (container.isMp4 && std::ranges::any_of(tracks, hasColourTag)) options.set("movflags", "+write_colr");
  muxer_.start(options);
}

void ClearWriter::writeHeld(Track& track, int64_t duration) {
  const Packet packet = std::move(track.held);
  const AVRational timeBase = track.stream->time_base;
  packet->duration = std::max<int64_t>(duration, 0);
  av_packet_rescale_ts(packet.get(), track.timeBase, timeBase);
  // The container's ticks may be too coarse to tell two packets apart.
  if (track.latest) packet->dts = std::max(packet->dts, av_sat_add64(*track.latest, 1));
  track.latest = packet->dts;
  packet->pts = std::max(packet->pts, packet->dts);
  muxer_.write(track.stream->index, *packet, timeBase);
}

void ClearWriter::hold(Track& track, const ClearSample& sample) {
  const int64_t decodeTime = av_sat_sub64(sample.time, sample.delay);
  if (track.held) writeHeld(track, av_sat_sub64(decodeTime, track.held->dts));
  if (sample.bytes.empty()) return;
  track.held = packetOf(sample.bytes);
  track.held->pts = sample.time;
  track.held->dts = decodeTime;
  track.held->flags = sample.isKey ? AV_PKT_FLAG_KEY : 0;
  if (!sample.hidden) track.latestShown = std::max(track.latestShown, sample.time);
}

void ClearWriter::write(uint32_t track, const ClearSample& sample) {
  Track& state = tracks_.at(track);
  if (state.decoder) {
    for (const AudioChunk& chunk : state.decoder->decode(sample.bytes, sample.time))
      hold(state,
           {pxc::bytesOf(chunk.samples), av_rescale_q(chunk.microseconds, kMicroseconds, state.timeBase)});
    return;
  }
  const bool isMp4 = traitsOf(format_).isMp4;
  // The muxer's edit list hides what comes before 0, and nothing else.
  if (sample.hidden && !(isMp4 && sample.time < 0)) ++uncoveredCount_;
  if (sample.orientation == 0 || isMp4) return hold(state, sample);
  hold(state, {withExifOrientation(sample.bytes, sample.orientation), sample.time});
}

void ClearWriter::endTrack(uint32_t track, int64_t time) {
  Track& state = tracks_.at(track);
  if (state.held) writeHeld(state, av_sat_sub64(time, state.latestShown));
}

std::vector<std::string> ClearWriter::losses() const {
  std::vector<std::string> all;
  if (losesOrientation_) all.emplace_back("the video's rotation is lost; .mp4 and .mov keep it");
  if (uncoveredCount_ > 0)
    all.push_back(
        fmt::format("{} pictures that the video's edit list hides are shown in the output", uncoveredCount_));
  return all;
}

}  // namespace pxc::media
