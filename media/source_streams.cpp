#include "media/source_streams.h"

#include <tuple>

#include "codec/nal_codec.h"
#include "media/mp4/kept_boxes.h"
#include "media/track_setup.h"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/parseutils.h>
}

namespace pxc::media {
namespace {

// No more than this is read in search of the first picture.
constexpr size_t kMaxExaminedPackets = 1024;
constexpr uint64_t kMaxExaminedSize = 64 * kMiB;
// These are in microseconds. An audio encoder's priming is shorter than kLeadIn.
constexpr int64_t kLeadIn = 50000;
constexpr int64_t kMaxStillDuration = 200000;
// A source that starts later than this is a part of something else, and its start is not restored.
constexpr int64_t kMaxRestoredOrigin = 10000000;
constexpr const char* kElementaryStreams = "h264,hevc,m4v,mpegvideo";

std::span<AVStream* const> streamsOf(const Input& input) { return {input->streams, input->nb_streams}; }

const char* tagOf(const AVStream& stream, const char* name) {
  const AVDictionaryEntry* entry = av_dict_get(stream.metadata, name, nullptr, 0);
  return entry != nullptr ? entry->value : nullptr;
}

// Matroska gives a track's length only as a tag.
bool isStill(const AVStream& stream) {
  if ((stream.disposition & (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_STILL_IMAGE)) != 0 ||
      stream.nb_frames == 1)
    return true;
  int64_t length = 0;
  const char* tag = tagOf(stream, "DURATION");
  return tag != nullptr && av_parse_time(&length, tag, 1) >= 0 && length < kMaxStillDuration;
}

bool isUsable(const AVStream& stream, AVMediaType type) {
  const AVCodecParameters& parameters = *stream.codecpar;
  if (parameters.codec_type != type || avcodec_find_decoder(parameters.codec_id) == nullptr) return false;
  if (type == AVMEDIA_TYPE_AUDIO) return parameters.sample_rate > 0 && parameters.ch_layout.nb_channels > 0;
  return (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) == 0 && parameters.width > 0;
}

AVStream* bestOf(const Input& input, AVMediaType type) {
  const auto rank = [type](const AVStream* stream) {
    return std::tuple(type == AVMEDIA_TYPE_AUDIO || !isStill(*stream),
                      (stream->disposition & AV_DISPOSITION_DEFAULT) != 0,
                      int64_t{stream->codecpar->width} * stream->codecpar->height);
  };
  AVStream* best = nullptr;
  for (AVStream* stream : streamsOf(input)) {
    if (isUsable(*stream, type) && (best == nullptr || rank(stream) > rank(best))) best = stream;
  }
  return best;
}

int64_t startOf(const AVStream& stream) {
  return stream.start_time == AV_NOPTS_VALUE ? 0 : toMicroseconds(stream.start_time, stream.time_base);
}

// Probing the streams decodes pictures, so a video that declares too large a size is refused first.
void checkDeclaredSize(const Input& input) {
  if (const AVStream* video = bestOf(input, AVMEDIA_TYPE_VIDEO)) {
    checkPictureSize(
        {static_cast<uint32_t>(video->codecpar->width), static_cast<uint32_t>(video->codecpar->height)});
  }
}

bool isAttachment(const AVStream& stream) {
  return stream.codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT ||
         (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
}

// An MP4's chapters are a track of text, which the demuxer has read and set to be discarded.
bool hasOwnPackets(const AVStream& stream) {
  return !isAttachment(stream) && stream.discard != AVDISCARD_ALL;
}

bool lacksFormat(const AVStream* stream) {
  const AVCodecParameters& parameters = *stream->codecpar;
  const bool isDense =
      parameters.codec_type == AVMEDIA_TYPE_AUDIO || parameters.codec_type == AVMEDIA_TYPE_VIDEO;
  return isDense && hasOwnPackets(*stream) && !isUsable(*stream, parameters.codec_type) &&
         avcodec_find_decoder(parameters.codec_id) != nullptr;
}

// FFmpeg 5.1 does not know the codec id with which mkvmerge stores WebVTT.
void recogniseWebVtt(AVCodecParameters& parameters) {
  const std::string_view header(reinterpret_cast<const char*>(parameters.extradata),
                                parameters.extradata_size);
  if (parameters.codec_type == AVMEDIA_TYPE_SUBTITLE && parameters.codec_id == AV_CODEC_ID_NONE &&
      header.find("WEBVTT") != std::string_view::npos)
    parameters.codec_id = AV_CODEC_ID_WEBVTT;
}

Attachment attachmentOf(const AVStream& stream) {
  const bool isCover = stream.codecpar->codec_type != AVMEDIA_TYPE_ATTACHMENT;
  const ByteView bytes = isCover ? bytesOf(stream.attached_pic) : extradataOf(*stream.codecpar);
  Attachment attachment{TrackInfo::of(stream), {bytes.begin(), bytes.end()}};
  if (!isCover) setExtradata(*attachment.info.parameters, {});
  return attachment;
}

}  // namespace

SourceStreams::SourceStreams(const Location& location, const SourceOptions& options)
    : location_(location), demuxer_(location, checkDeclaredSize, options), locator_(options.onDamage) {
  const bool canReadAgain =
      !location.isNetwork && input_->pb != nullptr && (input_->pb->seekable & AVIO_SEEKABLE_NORMAL) != 0;
  if (canReadAgain && av_match_name(input_->iformat->name, "hls,concat") == 0)
    fileSize_ = std::max<int64_t>(avio_size(input_->pb), 0);
  if (fileSize_ && (options.findsLateTracks || std::ranges::any_of(streamsOf(input_), lacksFormat)))
    probeWholeFile(location);
  video_ = bestOf(input_, AVMEDIA_TYPE_VIDEO);
  if (video_ == nullptr) {
    for (Damage& damage : demuxer_.takeDamage()) locator_.add(std::move(damage));
    locator_.finish();
    fail(PXC_ERROR_FORMAT,
         "{} has no video or image that FFmpeg can decode; is it sealed already, or only audio?",
         location.name);
  }
  videoInfo_ = TrackInfo::of(*video_);
  const AVRational rate = av_guess_frame_rate(input_.get(), video_, nullptr);
  videoInfo_.frameRate = rate.num > 0 && rate.den > 0 ? rate : AVRational{0, 1};
  // MPEG-PS and AVI leave out presentation times, which FFmpeg can work out for the older codecs.
  if (findNalCodec(videoInfo_.codecName()) == nullptr) input_->flags |= AVFMT_FLAG_GENPTS;
  if (options.onDamage) lastGop_.emplace();

  // If the boxes cannot be read, pack says that the track cannot be unpacked.
  if (input_->pb != nullptr && (input_->pb->seekable & AVIO_SEEKABLE_NORMAL) != 0 &&
      av_match_name("mov", input_->iformat->name) != 0)
    bestEffort([&] { mp4::keepBoxes(input_, location, videoInfo_); });

  origin_ = startOf(*video_);
  bool hasAudio = false;
  for (const AVStream* stream : streamsOf(input_)) {
    recogniseWebVtt(*stream->codecpar);
    areOtherTracks_.push_back(stream != video_ && hasOwnPackets(*stream));
    if (!isUsable(*stream, AVMEDIA_TYPE_AUDIO)) continue;
    hasAudio = true;
    if (startOf(*stream) < av_sat_sub64(origin_, kLeadIn)) origin_ = startOf(*stream);
  }
  areOtherTracks_.resize(areOtherTracks_.size() + expected_.size(), true);
  if (canReadAgain && hasAudio) openOtherDemuxer(location);
}

// FFmpeg learns a track's format from the first few seconds, in which a track that begins late has no packet.
// The demuxer numbers the tracks as they appear, and so alike in each reading.
void SourceStreams::probeWholeFile(const Location& location) {
  const Demuxer probe(location, [](const Input& input) {
    input->flags |= AVFMT_FLAG_NOBUFFER;
    input->probesize = input->max_analyze_duration = INT64_MAX / 4;
  });
  for (const AVStream* probed : streamsOf(probe.input())) {
    if (std::cmp_greater_equal(probed->index, input_->nb_streams)) {
      expected_.push_back(TrackInfo::of(*probed));
    } else if (AVStream* own = input_->streams[probed->index]; lacksFormat(own)) {
      check(avcodec_parameters_copy(own->codecpar, probed->codecpar), "describe a track");
      own->start_time = probed->start_time;
      own->avg_frame_rate = probed->avg_frame_rate;
      own->r_frame_rate = probed->r_frame_rate;
    }
  }
}

// Where a source can have parts, both demuxers see every track, so that they join the parts at the same
// times.
void SourceStreams::openOtherDemuxer(const Location& location) {
  const Input& input = otherDemuxer_.emplace(location, checkDeclaredSize).input();
  if ((input->iformat->flags & AVFMT_TS_DISCONT) == 0 && video_->index < std::ssize(streamsOf(input)))
    input->streams[video_->index]->discard = AVDISCARD_ALL;
}

bool SourceStreams::isOtherTrack(int index) const {
  return index < std::ssize(areOtherTracks_) && areOtherTracks_[index];
}

std::vector<TrackInfo> SourceStreams::otherTracks() const {
  std::vector<TrackInfo> tracks;
  for (const AVStream* stream : streamsOf(input_).first(areOtherTracks_.size() - expected_.size())) {
    if (isOtherTrack(stream->index)) tracks.push_back(TrackInfo::of(*stream));
  }
  for (const TrackInfo& track : expected_) tracks.push_back(track.copy());
  return tracks;
}

std::vector<TrackInfo> SourceStreams::lateTracks() const {
  std::vector<TrackInfo> tracks;
  for (size_t index = areOtherTracks_.size(); index < input_->nb_streams; ++index)
    tracks.push_back(TrackInfo::of(*input_->streams[index]));
  return tracks;
}

Contents SourceStreams::contents() const {
  const bool keepsOrigin = (input_->iformat->flags & AVFMT_TS_DISCONT) == 0 &&
                           origin_ > -kMaxRestoredOrigin && origin_ < kMaxRestoredOrigin;
  Contents contents{input_->iformat->name, keepsOrigin ? origin_ : 0, Tags::of(input_->metadata)};
  for (const AVChapter* chapter : std::span(input_->chapters, input_->nb_chapters)) {
    const int64_t start = toTicks(origin_, chapter->time_base);
    contents.chapters.push_back({chapter->time_base, av_sat_sub64(chapter->start, start),
                                 av_sat_sub64(chapter->end, start), Tags::of(chapter->metadata)});
  }
  for (const AVStream* stream : streamsOf(input_)) {
    if (isAttachment(*stream)) contents.attachments.push_back(attachmentOf(*stream));
  }
  // A playlist's programmes are only its variants.
  for (const AVProgram* program :
       std::span(input_->programs, contents.container == "mpegts" ? input_->nb_programs : 0)) {
    contents.programmes.push_back(
        {program->id,
         Tags::of(program->metadata),
         {program->stream_index, program->stream_index + program->nb_stream_indexes}});
  }
  return contents;
}

int64_t SourceStreams::duration() const {
  const bool isGuess = input_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE;
  return isGuess ? 0 : std::max<int64_t>(input_->duration, 0);
}

DamageHandler SourceStreams::damageHandler() {
  return [this](const Damage& damage) { locator_.add(damage); };
}

Frame SourceStreams::examinePictures() {
  const Codec decoder = openDecoder(*videoInfo_.parameters, videoInfo_.timeBase, Faults::Report);
  Frame frame = makeFrame();
  for (uint64_t size = 0; avcodec_receive_frame(decoder.get(), frame.get()) < 0;) {
    if (hasReadVideo_ || size > kMaxExaminedSize || examined_.size() > kMaxExaminedPackets) return nullptr;
    if (Packet packet = readMain()) {
      if (packet->stream_index == video_->index) avcodec_send_packet(decoder.get(), packet.get());
      size += packet->size;
      examined_.push_back(std::move(packet));
    }
    if (hasReadVideo_) avcodec_send_packet(decoder.get(), nullptr);
  }
  videoInfo_.peakLuminance = peakLuminanceOf(*frame);
  return frame;
}

// Drops the latest picture if it is incomplete.
bool SourceStreams::dropIfPartial() {
  if (!lastGop_ || !heldBack_ || !lastGop_->endsInPartialPicture(*video_)) return false;
  heldBack_.reset();
  return true;
}

Packet SourceStreams::readAndCheck() {
  Packet packet = demuxer_.next();
  for (Damage& damage : demuxer_.takeDamage()) locator_.add(std::move(damage));
  if (!packet) {
    const bool givesSizes = (input_->iformat->flags & AVFMT_TS_DISCONT) == 0 &&
                            av_match_name(input_->iformat->name, kElementaryStreams) == 0;
    const bool isPartial = (!givesSizes || locator_.followsLatestPacket(UINT64_MAX)) && dropIfPartial();
    locator_.finish();
    if (isPartial && !givesSizes) locator_.add({Damage::Kind::CutOff, "its last picture is incomplete"});
    return nullptr;
  }
  if (!lastGop_ || packet->stream_index != video_->index) return packet;
  if (packet->pos >= 0 && locator_.followsLatestPacket(packet->pos)) dropIfPartial();
  lastGop_->add(*packet);
  if (const int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts; time != AV_NOPTS_VALUE)
    locator_.addPacket(packet->pos, av_sat_sub64(toMicroseconds(time, video_->time_base), origin_));
  return packet;
}

// Returns null only at the end.
Packet SourceStreams::readMain() {
  while (!hasReadVideo_) {
    Packet packet = readAndCheck();
    hasReadVideo_ = !packet;
    if (!packet || packet->stream_index == video_->index) {
      std::swap(packet, heldBack_);
      if (packet) return packet;
    } else if (!readsApart() && isOtherTrack(packet->stream_index)) {
      return packet;
    }
  }
  return nullptr;
}

Packet SourceStreams::next(bool prefersVideo) {
  if (readsApart() && !hasReadOthers_ && (!prefersVideo || hasVideoEnded())) {
    while (Packet packet = otherDemuxer_->next()) {
      if (isOtherTrack(packet->stream_index)) return packet;
    }
    hasReadOthers_ = true;
    return nullptr;
  }
  if (examined_.empty()) return readMain();
  Packet packet = std::move(examined_.front());
  examined_.pop_front();
  return packet;
}

}  // namespace pxc::media
