#include "player/text/subtitles.h"

#include "player/text/ass_text.h"

namespace pxc::player {
namespace {

// Typeset signs come to a few thousand events at once.
constexpr size_t kMaxPendingEvents = 20000;
constexpr size_t kMaxPendingEventBytes = 16 * kMiB;

media::Codec openSubtitleDecoder(const media::TrackInfo& track) {
  const AVCodecID codec = track.parameters->codec_id;
  if (!isTextSubtitle(codec))
    fail(PXC_ERROR_UNSUPPORTED, "those subtitles are {}, and only text subtitles are drawn",
         avcodec_get_name(codec));
  return media::openDecoder(*track.parameters, track.timeBase);
}

}  // namespace

bool isTextSubtitle(AVCodecID codec) {
  const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec);
  return descriptor != nullptr && (descriptor->props & AV_CODEC_PROP_TEXT_SUB) != 0;
}

Subtitles::Subtitles(const media::Contents& contents, uint32_t track, api::Reporter report)
    : contents_(contents),
      timeBase_(contents.tracks[track].timeBase),
      report_(std::move(report)),
      decoder_(openSubtitleDecoder(contents.tracks[track])) {}

void Subtitles::skip(std::string_view reason) {
  if (!std::exchange(hasWarned_, true))
    report_(api::Report::Warning, fmt::format("some subtitles are left out: {}", reason));
}

void Subtitles::add(const AVPacket& packet) {
  if (packet.size == 0 || packet.pts == AV_NOPTS_VALUE || packet.duration <= 0) return;
  const int64_t start = media::toMicroseconds(packet.pts, timeBase_);
  const int64_t end = media::toMicroseconds(av_sat_add64(packet.pts, packet.duration), timeBase_);
  AVSubtitle subtitle{};
  const Owned<AVSubtitle, avsubtitle_free> owner(&subtitle);
  int isDecoded = 0;
  const media::Packet copy(allocated(av_packet_clone(&packet)));
  if (avcodec_decode_subtitle2(decoder_.get(), &subtitle, &isDecoded, copy.get()) < 0)
    return skip("they are malformed, or not UTF-8");
  for (const AVSubtitleRect* rectangle : std::span(subtitle.rects, subtitle.num_rects)) {
    if (rectangle->ass == nullptr) continue;
    const std::string_view fields = rectangle->ass;
    if (events_.size() >= kMaxPendingEvents || eventBytes_ + fields.size() > kMaxPendingEventBytes)
      return skip("too many come at once");
    events_.push_back({start, end, std::string(fields)});
    eventBytes_ += fields.size();
  }
}

void Subtitles::forgetQueued() {
  avcodec_flush_buffers(decoder_.get());
  events_.clear();
  eventBytes_ = 0;
  if (renderer_) renderer_->removeEndedBy(INT64_MAX);
  wasFlushed_ = true;
}

bool Subtitles::moveTo(int64_t time) {
  time_ = time;
  bool hasChanged = std::exchange(wasFlushed_, false);
  for (Event& event : events_) {
    const bool hasEnded = event.end <= time;
    if (hasEnded) eventBytes_ -= event.fields.size();
    hasChanged = hasChanged || (hasEnded ? event.hasBegun : !event.hasBegun && event.start <= time);
    event.hasBegun = event.hasBegun || event.start <= time;
  }
  std::erase_if(events_, [time](const Event& event) { return event.end <= time; });
  if (!hasChanged) return false;
  text_.clear();
  for (const Event& event : events_) {
    const std::string line = event.hasBegun ? plainTextOf(event.fields) : "";
    if (!line.empty()) text_ += text_.empty() ? line : "\n" + line;
  }
  return true;
}

bool Subtitles::render(Size picture, Size frame) {
  for (Event& event : events_) {
    if (!event.hasBegun || std::exchange(event.isInRenderer, true)) continue;
    if (!renderer_) {
      const std::string header(decoder_->subtitle_header,
                               decoder_->subtitle_header + decoder_->subtitle_header_size);
      renderer_.emplace(header, contents_.attachments);
    }
    renderer_->add(event.fields, event.start, event.end);
  }
  if (!renderer_) return false;
  renderer_->removeEndedBy(time_);
  return renderer_->render(picture, frame, time_);
}

}  // namespace pxc::player
