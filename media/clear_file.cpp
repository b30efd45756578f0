#include "media/clear_file.h"

#include <cstring>

#include "frames/jpeg_encoder.h"
#include "media/track_setup.h"

extern "C" {
#include <libavutil/avstring.h>
}

namespace pxc::media {
namespace {

struct ContainerTraits {
  std::string_view name;
  const char* soundCodecs;  // those that it stores so that they can be decoded again
  bool holdsPcm;
  bool storesOrientation;
};

// Muxers accept more than this, and then write what no player can read.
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

// Returns a decoder if the container can hold the sound only as samples.
std::unique_ptr<SoundDecoder> describeSound(AVCodecParameters& parameters, const frames::Track& track,
                                            const ContainerTraits& container) {
  const CodecParameters sound = parseSoundSetup(track.setup);
  const char* codec = avcodec_get_name(sound->codec_id);
  if (av_match_name(codec, container.soundCodecs) != 0) {
    check(avcodec_parameters_copy(&parameters, sound.get()), "describe the sound");
    return nullptr;
  }
  if (!container.holdsPcm)
    fail(PXC_ERROR_ARGUMENT, "{} cannot hold {} sound; end the output's name in .mkv", container.name, codec);
  parameters.codec_type = AVMEDIA_TYPE_AUDIO;
  parameters.codec_id = AV_CODEC_ID_PCM_F32LE;
  parameters.sample_rate = sound->sample_rate;
  av_channel_layout_default(&parameters.ch_layout, sound->ch_layout.nb_channels);
  return std::make_unique<SoundDecoder>(track, SoundFormat{sound->sample_rate, sound->ch_layout.nb_channels});
}

void describePicture(AVStream& stream, const PictureSetup& setup) {
  const Picture& picture = setup.picture;
  AVCodecParameters& parameters = *stream.codecpar;
  parameters.codec_type = AVMEDIA_TYPE_VIDEO;
  parameters.codec_id = AV_CODEC_ID_MJPEG;
  parameters.width = static_cast<int>(picture.size.width);
  parameters.height = static_cast<int>(picture.size.height);
  parameters.color_range = AVCOL_RANGE_JPEG;
  parameters.color_space = AVCOL_SPC_BT470BG;
  parameters.sample_aspect_ratio = {static_cast<int>(picture.pixelAspect.width),
                                    static_cast<int>(picture.pixelAspect.height)};
  stream.sample_aspect_ratio = parameters.sample_aspect_ratio;
  stream.avg_frame_rate = setup.frameRate;
  if (picture.orientation == 0) return;
  const DisplayMatrix matrix = displayMatrixOf(picture.orientation);
  std::memcpy(allocated(av_stream_new_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, sizeof matrix)),
              matrix.data(), sizeof matrix);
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

ClearWriter::ClearWriter(const std::string& url, const std::string& name, const frames::Preamble& preamble)
    : format_(formatFor(name)), muxer_(format_, url, name) {
  const ContainerTraits& container = traitsOf(format_);
  for (const frames::Track& track : preamble.tracks) {
    AVStream& stream = muxer_.addStream(rationalOf(track.timeBase));
    std::unique_ptr<SoundDecoder> decoder;
    if (track.kind == frames::TrackKind::Picture) {
      const PictureSetup setup = PictureSetup::parse(track.setup);
      describePicture(stream, setup);
      // AVI has a place for a frame at every tick.
      if (container.name == "avi" && setup.frameRate.num > 0) stream.time_base = av_inv_q(setup.frameRate);
    } else {
      decoder = describeSound(*stream.codecpar, track, container);
    }
    tracks_.push_back({&stream, rationalOf(track.timeBase), std::move(decoder)});
  }
  Options options;
  muxer_.start(options);
}

void ClearWriter::writeHeld(Track& track, int64_t endTime) {
  const Packet packet = std::move(track.held);
  const AVRational timeBase = track.stream->time_base;
  packet->duration = std::max<int64_t>(av_sat_sub64(endTime, packet->pts), 0);
  av_packet_rescale_ts(packet.get(), track.timeBase, timeBase);
  // The container's ticks may be too coarse to tell two packets apart.
  if (track.latest) packet->pts = std::max(packet->pts, av_sat_add64(*track.latest, 1));
  track.latest = packet->dts = packet->pts;
  muxer_.write(track.stream->index, *packet, timeBase);
}

void ClearWriter::hold(Track& track, ByteView payload, int64_t time) {
  if (track.held) writeHeld(track, time);
  if (payload.empty()) return;
  track.held = packetOf(payload);
  track.held->pts = time;
  track.held->flags = AV_PKT_FLAG_KEY;
}

void ClearWriter::write(uint32_t track, const frames::Header& header, ByteView payload) {
  Track& state = tracks_.at(track);
  if (state.decoder && !header.last) {
    for (const SoundChunk& chunk : state.decoder->decode(payload, header.time)) {
      hold(state, pxc::bytesOf(chunk.samples),
           av_rescale_q(chunk.microseconds, kMicroseconds, state.timeBase));
    }
    return;
  }
  if (header.picture) payload = frames::jpegIn(payload, header.picture->rectangles[0]);
  if (header.picture && header.picture->orientation != 0 && !traitsOf(format_).storesOrientation) {
    return hold(state, withExifOrientation(payload, header.picture->orientation), header.time);
  }
  hold(state, payload, header.time);
}

}  // namespace pxc::media
