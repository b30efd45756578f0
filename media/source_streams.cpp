#include "media/source_streams.h"

#include <tuple>

#include "codec/picture.h"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/parseutils.h>
}

namespace pxc::media {
namespace {

constexpr uint64_t kMaxWaiting = 16 * kMiB;
// These are in microseconds. An audio encoder's priming is shorter than kLeadIn.
constexpr int64_t kLeadIn = 50000;
constexpr int64_t kMaxStillDuration = 200000;
constexpr const char* kElementaryStreams = "h264,hevc,m4v,mpegvideo";

uint64_t queuedSizeOf(const Packet& packet) { return packet->size + 512; }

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
  return stream.start_time == AV_NOPTS_VALUE
             ? 0
             : av_rescale_q(stream.start_time, stream.time_base, kMicroseconds);
}

// Probing the streams decodes pictures, so a video that declares too large a size is refused first.
void checkDeclaredSize(const Input& input) {
  if (const AVStream* video = bestOf(input, AVMEDIA_TYPE_VIDEO)) {
    checkPictureSize(
        {static_cast<uint32_t>(video->codecpar->width), static_cast<uint32_t>(video->codecpar->height)});
  }
}

}  // namespace

SourceStreams::SourceStreams(const Location& location, const SourceOptions& options)
    : demuxer_(location, checkDeclaredSize, options), locator_(options.onDamage) {
  video_ = bestOf(input_, AVMEDIA_TYPE_VIDEO);
  if (video_ == nullptr) {
    for (Damage& damage : demuxer_.takeDamage()) locator_.add(std::move(damage));
    locator_.finish();
    fail(PXC_ERROR_FORMAT,
         "{} has no video or image that FFmpeg can decode; is it sealed already, or only audio?",
         location.name);
  }
  audio_ = bestOf(input_, AVMEDIA_TYPE_AUDIO);
  keepOnlyChosen(demuxer_);
  if (options.onDamage) {
    lastGop_.emplace();
    waiting_[0].heldBack = 1;
  }
  origin_ = startOf(*video_);
  if (audio_ == nullptr) return;
  if (startOf(*audio_) < av_sat_sub64(origin_, kLeadIn)) origin_ = startOf(*audio_);
  const bool isFile =
      !location.isNetwork && input_->pb != nullptr && (input_->pb->seekable & AVIO_SEEKABLE_NORMAL) != 0;
  if (isFile) keepOnlyChosen(audioDemuxer_.emplace(location, checkDeclaredSize));
}

// Both demuxers see both tracks, so that they join the source's parts at the same times.
void SourceStreams::keepOnlyChosen(const Demuxer& demuxer) const {
  for (AVStream* stream : streamsOf(demuxer.input())) {
    const bool chosen =
        stream->index == video_->index || (audio_ != nullptr && stream->index == audio_->index);
    if (!chosen) stream->discard = AVDISCARD_ALL;
  }
}

std::vector<std::string> SourceStreams::leftOut() const {
  std::vector<std::string> descriptions;
  for (const AVStream* stream : streamsOf(input_)) {
    if (stream == video_ || stream == audio_) continue;
    const AVMediaType type = stream->codecpar->codec_type;
    const char* kind =
        type == AVMEDIA_TYPE_VIDEO && isStill(*stream) ? "still picture" : av_get_media_type_string(type);
    std::string text = fmt::format("track {} ({}, {}", stream->index, kind != nullptr ? kind : "unknown",
                                   avcodec_get_name(stream->codecpar->codec_id));
    for (const char* name : {"language", "title", "filename"}) {
      if (const char* value = tagOf(*stream, name)) text += fmt::format(", {}", value);
    }
    descriptions.push_back(text + ")");
  }
  if (input_->nb_chapters > 0) descriptions.push_back(fmt::format("{} chapter marks", input_->nb_chapters));
  return descriptions;
}

int64_t SourceStreams::duration() const {
  const bool isGuess = input_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE;
  return isGuess ? 0 : std::max<int64_t>(input_->duration, 0);
}

bool SourceStreams::hasEnded(const AVStream& stream) const {
  const Queue& queue = waiting_[slotOf(stream.index)];
  return queue.ended && queue.packets.empty();
}

void SourceStreams::report(Damage::Kind kind, std::string cause, int64_t microseconds) {
  locator_.add({.kind = kind, .cause = std::move(cause), .microseconds = {{microseconds, microseconds}}});
}

// Drops the latest picture if it is incomplete. The queue holds it back for this check.
bool SourceStreams::dropIfPartial() {
  Queue& video = waiting_[0];
  if (!lastGop_ || video.packets.empty() || !lastGop_->endsInPartialPicture(*video_)) return false;
  video.bytes -= queuedSizeOf(video.packets.back());
  video.packets.pop_back();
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
    locator_.addPacket(packet->pos,
                       av_sat_sub64(av_rescale_q(time, video_->time_base, kMicroseconds), origin_));
  return packet;
}

void SourceStreams::readOneFor(size_t slot) {
  Packet packet = slot == 1 && audioDemuxer_ ? audioDemuxer_->next() : readAndCheck();
  for (size_t each = 0; each < waiting_.size(); ++each) {
    const AVStream* stream = each == 0 ? video_ : audio_;
    if (stream == nullptr || (audioDemuxer_ && each != slot)) continue;
    Queue& queue = waiting_[each];
    queue.ended = !packet;
    if (!packet || packet->stream_index != stream->index) continue;
    queue.bytes += queuedSizeOf(packet);
    queue.packets.push_back(std::move(packet));
    return;
  }
}

Packet SourceStreams::next(const AVStream& stream) {
  const size_t slot = slotOf(stream.index);
  Queue& wanted = waiting_[slot];
  const Queue& other = waiting_[1 - slot];
  while (!wanted.isReady() && !wanted.ended && (other.bytes < kMaxWaiting || !other.isReady()))
    readOneFor(slot);
  if (!wanted.isReady()) return nullptr;
  Packet packet = std::move(wanted.packets.front());
  wanted.packets.pop_front();
  wanted.bytes -= queuedSizeOf(packet);
  return packet;
}

}  // namespace pxc::media
