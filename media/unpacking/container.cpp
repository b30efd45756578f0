#include "media/unpacking/container.h"

#include <algorithm>

#include "media/mp4/kept_boxes.h"
#include "media/unpacking/sample_entry.h"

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
    ContainerTraits{"ogv,ogg", "ogg", ".ogv"}};
// Any other container is only for a source that had the demuxer of the same name.
constexpr ContainerTraits kOtherContainer = {"", "", ""};

bool isListed(const char* name, const char* list) {
  return list != nullptr && av_match_name(name, list) != 0;
}

const ContainerTraits& traitsOf(const AVOutputFormat& format) {
  const auto* found =
      std::ranges::find_if(kContainers, [&](const auto& row) { return isListed(format.name, row.muxers); });
  return found != kContainers.end() ? *found : kOtherContainer;
}

// An image is its own packet, and the muxer that an image's name chooses would open files of its own.
const AVOutputFormat* formatFor(const std::string& name, const std::string& source) {
  const AVOutputFormat* format = av_guess_format(nullptr, name.c_str(), nullptr);
  if (format == nullptr) return av_guess_format("matroska", nullptr, nullptr);
  return isImage(source) && isListed(format->name, "image2,webp")
             ? av_guess_format("image2pipe", nullptr, nullptr)
             : format;
}

bool isMuxerFor(const AVOutputFormat& format, const std::string& source) {
  if (isImage(source)) return isListed(format.name, "image2pipe");
  const ContainerTraits& traits = traitsOf(format);
  return isListed(&traits != &kOtherContainer ? traits.demuxer : format.name, source.c_str());
}

// A tag such as hvc1 or apch means something to players, but only where the container knows it.
uint32_t codecTagIn(const AVOutputFormat& format, const AVCodecParameters& parameters) {
  if (const uint32_t base = baseTagOf(parameters.codec_tag);
      base != 0 && isListed(format.name, "mp4,mov,ipod"))
    return base;
  unsigned other = 0;
  const bool fits = format.codec_tag == nullptr ||
                    av_codec_get_id(format.codec_tag, parameters.codec_tag) == parameters.codec_id ||
                    av_codec_get_tag2(format.codec_tag, parameters.codec_id, &other) == 0;
  return fits ? parameters.codec_tag : 0;
}

// The muxer has a sample entry only for time codes and GoPro's telemetry.
bool isMp4Data(const TrackInfo& track) {
  const uint32_t tag = track.parameters->codec_tag;
  return tag == MKTAG('t', 'm', 'c', 'd') || tag == MKTAG('g', 'p', 'm', 'd');
}

}  // namespace

bool isImage(const std::string& demuxer) { return demuxer == "image2" || demuxer.ends_with("_pipe"); }

bool isWritable(const TrackInfo& track) {
  return track.parameters->codec_id != AV_CODEC_ID_NONE || isMp4Data(track) || mp4::hasKeptBoxes(track);
}

Container::Container(const std::string& name, const std::string& source)
    : format_(formatFor(name, source)),
      traits_(&traitsOf(*format_)),
      source_(source),
      isSource_(isMuxerFor(*format_, source)) {
  if (traits_->audioCodecs == nullptr && !isSource_)
    fail(PXC_ERROR_ARGUMENT, "unpack does not write {} from this video{}", format_->name, advice());
}

bool Container::isMp4() const { return std::string_view(traits_->demuxer) == "mov"; }

AVCodecID Container::subtitleCodec() const { return traits_->subtitleCodec; }

std::string Container::advice() const {
  const auto* own = std::ranges::find_if(
      kContainers, [this](const auto& row) { return isListed(row.demuxer, source_.c_str()); });
  if (own == kContainers.end() && !source_.empty())
    return isSource_ ? "" : "; end the output's name as the source's";
  const char* endings = own != kContainers.end() ? own->endings
                        : name() == "matroska"   ? ".mp4 or .mov"
                        : isMp4()                ? ".mkv"
                                                 : ".mkv or .mp4";
  // MP4 and MOV each hold what the other cannot, and WebM less than Matroska.
  if (isSource_) endings = name() == "webm" ? ".mkv" : !isMp4() ? nullptr : name() == "mov" ? ".mp4" : ".mov";
  return endings != nullptr ? fmt::format("; end the output's name in {}", endings) : "";
}

AVStream& Container::addStream(Muxer& muxer, const TrackInfo& track) const {
  AVStream& stream = muxer.addStream(track.timeBase);
  check(avcodec_parameters_copy(stream.codecpar, track.parameters.get()), "describe a track");
  stream.codecpar->codec_tag = codecTagIn(*format_, *track.parameters);
  // AVI may count these codecs in bytes, and its muxer would take that alignment for the size of a packet.
  if (isListed(track.codecName(), "ac3,mp3")) stream.codecpar->block_align = 0;
  // A transport stream does not store the format, which a track that began late in a pipe never showed.
  if (isListed(format_->name, "mpegts") && track.type() == AVMEDIA_TYPE_AUDIO &&
      stream.codecpar->sample_rate == 0) {
    stream.codecpar->sample_rate = 48000;
    av_channel_layout_default(&stream.codecpar->ch_layout, 2);
  }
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
  if (track.type() == AVMEDIA_TYPE_DATA && isMp4())
    return isMp4Data(track) && isListed(format_->name, "mov,mp4");
  if (track.parameters->codec_id == AV_CODEC_ID_NONE) return false;
  if (!isSource_ && !isListed(track.codecName(), isAudio ? traits_->audioCodecs : traits_->otherCodecs))
    return false;
  // These need all their tracks at once, and held this one before.
  if (traits_->audioCodecs == nullptr && (isAudio || isPictures)) return true;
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
