#include "media/unpacking/container.h"

extern "C" {
#include <libavutil/avstring.h>
}

namespace pxc::media {

struct ContainerTraits {
  const char* muxers;
  const char* demuxer;
  const char* endings;
  // Muxers accept more codecs than these, and then write files that no player can read. So any other codec
  // must come from a source in the same container. Null if the container is only for such sources.
  const char* audioCodecs;
  const char* otherCodecs;
  AVCodecID subtitleCodec = AV_CODEC_ID_NONE;
};

namespace {

constexpr const char* kAnyCodec = "ALL";
constexpr std::array kContainers = {
    ContainerTraits{
        "matroska", "matroska", ".mkv",
        "aac,ac3,alac,dts,eac3,flac,mlp,mp2,mp3,opus,truehd,tta,vorbis,wavpack,pcm_u8,pcm_s16le,pcm_s16be,"
        "pcm_s24le,pcm_s24be,pcm_s32le,pcm_s32be,pcm_f32le,pcm_f64le",
        kAnyCodec, AV_CODEC_ID_ASS},
    ContainerTraits{"webm", "matroska", ".webm", "opus,vorbis", kAnyCodec, AV_CODEC_ID_WEBVTT},
    ContainerTraits{"mp4,ipod,3gp", "mov", ".mp4 or .mov", "aac,ac3,alac,eac3,flac,mp2,mp3,opus", kAnyCodec,
                    AV_CODEC_ID_MOV_TEXT},
    ContainerTraits{"mov", "mov", ".mov", "aac,ac3,alac,mp3,pcm_s16le,pcm_s24le,pcm_f32le", kAnyCodec,
                    AV_CODEC_ID_MOV_TEXT},
    ContainerTraits{"avi", "avi", ".avi", "ac3,mp2,mp3,pcm_s16le,pcm_f32le", "mjpeg"},
    ContainerTraits{"mpegts", "mpegts", ".ts"},
    ContainerTraits{"mpeg,vob,svcd,dvd", "mpeg", ".mpg or .vob"},
    ContainerTraits{"flv", "flv", ".flv"},
    ContainerTraits{"ogv,ogg", "ogg", ".ogv"},
    ContainerTraits{"asf", "asf", ".wmv"},
    ContainerTraits{"mxf", "mxf", ".mxf"},
    ContainerTraits{"nut", "nut", ".nut"},
    ContainerTraits{"gif", "gif", ".gif"}};

const AVOutputFormat* formatFor(const std::string& name) {
  const AVOutputFormat* format = av_guess_format(nullptr, name.c_str(), nullptr);
  return format != nullptr ? format : av_guess_format("matroska", nullptr, nullptr);
}

bool isListed(const char* name, const char* list) {
  return list != nullptr && av_match_name(name, list) != 0;
}

// A tag such as hvc1 or apch means something to players, but only where the container knows it.
uint32_t codecTagIn(const AVOutputFormat& format, const AVCodecParameters& parameters) {
  unsigned other = 0;
  const bool fits = format.codec_tag == nullptr ||
                    av_codec_get_id(format.codec_tag, parameters.codec_tag) == parameters.codec_id ||
                    av_codec_get_tag2(format.codec_tag, parameters.codec_id, &other) == 0;
  return fits ? parameters.codec_tag : 0;
}

}  // namespace

Container::Container(const std::string& name, const std::string& source)
    : format_(formatFor(name)),
      traits_(std::ranges::find_if(kContainers,
                                   [this](const auto& row) { return isListed(format_->name, row.muxers); })),
      source_(source),
      isSource_(traits_ != kContainers.end() && isListed(traits_->demuxer, source.c_str())) {
  if (traits_ == kContainers.end() || (traits_->audioCodecs == nullptr && !isSource_))
    fail(PXC_ERROR_ARGUMENT, "unpack does not write {} from this video{}", format_->name, advice());
}

bool Container::isMp4() const { return std::string_view(traits_->demuxer) == "mov"; }

AVCodecID Container::subtitleCodec() const { return traits_->subtitleCodec; }

std::string Container::advice() const {
  const auto* own = std::ranges::find_if(
      kContainers, [this](const auto& row) { return isListed(row.demuxer, source_.c_str()); });
  const char* endings = own != kContainers.end() ? own->endings
                        : name() == "matroska"   ? ".mp4 or .mov"
                        : isMp4()                ? ".mkv"
                                                 : ".mkv or .mp4";
  // MP4 holds less than MOV, and WebM less than Matroska.
  if (isSource_) endings = name() == "webm" ? ".mkv" : isMp4() && name() != "mov" ? ".mov" : nullptr;
  return endings != nullptr ? fmt::format("; end the output's name in {}", endings) : "";
}

AVStream& Container::addStream(Muxer& muxer, const TrackInfo& track) const {
  AVStream& stream = muxer.addStream(track.timeBase);
  check(avcodec_parameters_copy(stream.codecpar, track.parameters.get()), "describe a track");
  stream.codecpar->codec_tag = codecTagIn(*format_, *track.parameters);
  // AVI may count these codecs in bytes, and its muxer would take that alignment for the size of a packet.
  if (isListed(track.codecName(), "ac3,mp3")) stream.codecpar->block_align = 0;
  stream.disposition = track.disposition;
  stream.avg_frame_rate = track.frameRate;
  // A muxer refuses a stream whose two aspects differ, and the container's is the one that counts.
  if (track.pixelAspect.num > 0) stream.codecpar->sample_aspect_ratio = track.pixelAspect;
  stream.sample_aspect_ratio = stream.codecpar->sample_aspect_ratio;
  // These have a place for a frame at every tick.
  if (isListed(format_->name, "avi,mxf") && track.type() == AVMEDIA_TYPE_VIDEO && track.frameRate.num > 0)
    stream.time_base = av_inv_q(track.frameRate);
  track.tags.addTo(&stream.metadata);
  for (const SideData& data : track.sideData) data.addTo(stream);
  return stream;
}

bool Container::holds(const TrackInfo& track) const {
  const bool isAudio = track.type() == AVMEDIA_TYPE_AUDIO;
  const bool isPictures = track.type() == AVMEDIA_TYPE_VIDEO;
  if (track.type() == AVMEDIA_TYPE_DATA && isMp4()) {
    // The muxer has a sample entry only for time codes and GoPro's telemetry.
    const uint32_t tag = track.parameters->codec_tag;
    return tag == MKTAG('t', 'm', 'c', 'd') || tag == MKTAG('g', 'p', 'm', 'd');
  }
  if (track.parameters->codec_id == AV_CODEC_ID_NONE) return false;
  if (!isSource_ && !isListed(track.codecName(), isAudio ? traits_->audioCodecs : traits_->otherCodecs))
    return false;
  // These need all their tracks at once, and held this one before.
  if (traits_->audioCodecs == nullptr && (isAudio || isPictures))
    return !isAudio || track.parameters->sample_rate > 0;
  bool isTaken = false;
  bestEffort([&] {
    Muxer trial(format_, "file:/dev/null", "a trial");
    addStream(trial, track);
    Options options;
    trial.start(options);
    isTaken = true;
  });
  return isTaken;
}

}  // namespace pxc::media
