#include "media/cenc/mp4_stream.h"

#include "frames/message.h"
#include "media/text/cues.h"

namespace pxc::media {
namespace {

// In microseconds. Encoders leave shorter holes between their segments.
constexpr int64_t kMinGap = 250000;

AVRational frameRateOf(const mp4::SampleList& list) {
  int64_t ticks = 0;
  for (const mp4::Sample& sample : list.samples()) ticks += sample.duration;
  AVRational rate = {0, 1};
  if (ticks > 0)
    av_reduce(&rate.num, &rate.den, std::ssize(list.samples()) * list.track().timeScale, ticks, INT32_MAX);
  return rate;
}

std::optional<KeyId> firstKeyIdOf(const mp4::SampleList& list) {
  for (const mp4::Sample& sample : list.samples()) {
    if (const mp4::EncryptionInfo* encryption = list.encryptionOf(sample)) return encryption->keyId;
  }
  // With key rotation, default_KID is zeros and names no key.
  const mp4::EncryptionInfo& defaults = list.track().entries[0].encryption;
  return defaults.isProtected && defaults.keyId != KeyId{} ? std::optional(defaults.keyId) : std::nullopt;
}

}  // namespace

Mp4Stream::Mp4Stream(std::unique_ptr<Source> source, const StreamOptions& options)
    : source_(std::move(source)),
      onDamage_(options.onDamage),
      isJoined_(options.isJoined),
      movie_(*source_, onDamage_) {
  source_->reportLossTo(onDamage_);
  header_.container = "MP4";
  if (!options.isExcerpt) header_.metadata = metadataIn(movie_.header());
  std::vector<size_t> chosen;
  for (const mp4::Track& track : movie_.tracks()) {
    if (track.kind != mp4::TrackKind::Other) {
      chosen.push_back(&track - movie_.tracks().data());
    } else {
      header_.leftOut.push_back(fmt::format("the track with id {} ({})", track.id, track.handler));
    }
    header_.hasCuts = header_.hasCuts || track.hasCuts;
  }
  if (chosen.empty()) fail(PXC_ERROR_FORMAT, "{} is an MP4 with no video or audio", source_->location().name);
  const auto formatOf = [this](size_t index) -> const CencTrack& {
    return *formats_.of(movie_.tracks()[index], movie_.tracks()[index].entries[0]);
  };
  std::ranges::stable_sort(chosen, isListedBefore, formatOf);
  cursor_.emplace(movie_, *source_, chosen);
  for (uint32_t index = 0; index < chosen.size(); ++index) {
    CencTrack& track = header_.tracks.emplace_back(formatOf(chosen[index]).clone());
    if (track.isPicture()) track.frameRate = frameRateOf(cursor_->firstSamplesOf(index));
    track.encryption.firstKeyId = firstKeyIdOf(cursor_->firstSamplesOf(index));
  }
  if (header_.tracks[0].type() == AVMEDIA_TYPE_SUBTITLE) return;
  header_.start = cursor_->start();
  header_.end = cursor_->end();
}

int64_t Mp4Stream::microsecondsOf(const mp4::LocatedSample& sample, int64_t ticks) const {
  return timeBaseOf(header_.tracks[sample.track].timeBase).microseconds(ticks);
}

void Mp4Stream::leaveOut(const mp4::LocatedSample& sample, Damage::Kind kind, const char* cause) {
  if (!onDamage_) mp4::failCutOff(*source_);
  const int64_t time = microsecondsOf(sample, sample.time) - cursor_->start();
  const uint64_t end = kind == Damage::Kind::CutOff ? sample.offset : sample.offset + sample.size;
  onDamage_({kind, cause, {{sample.offset, end}}, {{time, time}}});
  if (header_.tracks[sample.track].isPicture()) awaitingSync_.insert(sample.track);
}

void Mp4Stream::reportGapBefore(const mp4::LocatedSample& sample) {
  if (header_.tracks[sample.track].type() == AVMEDIA_TYPE_SUBTITLE) return;
  const int64_t start = microsecondsOf(sample, sample.decodeTime) - cursor_->start();
  const int64_t reached = std::exchange(ends_.try_emplace(sample.track, start).first->second,
                                        start + microsecondsOf(sample, sample.duration));
  if (start - reached >= kMinGap)
    onDamage_(
        {.kind = Damage::Kind::Corrupt, .cause = "a segment is missing", .microseconds = {{reached, start}}});
}

std::optional<mp4::LocatedSample> Mp4Stream::nextLocation() {
  while (std::optional<mp4::LocatedSample> sample = cursor_->next()) {
    if (isJoined_ && onDamage_) reportGapBefore(*sample);
    if (sample->size <= source_->size() && sample->offset <= source_->size() - sample->size) return sample;
    leaveOut(*sample, Damage::Kind::CutOff, kSamplesPastEnd);
  }
  return std::nullopt;
}

std::vector<Coverage> Mp4Stream::survey() {
  std::vector<Coverage> tracks(header_.tracks.size());
  while (const std::optional<mp4::LocatedSample> sample = nextLocation()) {
    const int64_t end = microsecondsOf(*sample, sample->time + sample->duration);
    tracks[sample->track].add(sample->size, sample->hidden ? std::nullopt : std::optional(end),
                              sample->protection ? &*sample->protection : nullptr);
  }
  return tracks;
}

std::optional<TrackPacket> Mp4Stream::read(const mp4::LocatedSample& sample) {
  if (sample.size > frames::kMaxMessageSize)
    fail(PXC_ERROR_LIMIT, "a sample is past the limit of {} MiB", frames::kMaxMessageSize / kMiB);
  Packet packet = makePacket();
  check(av_new_packet(packet.get(), static_cast<int>(sample.size)), "make a packet");
  if (source_->read(sample.offset, MutableBytes(packet->data, sample.size)) != sample.size)
    return std::nullopt;
  packet->pts = sample.time;
  packet->dts = sample.decodeTime;
  packet->duration = sample.duration;
  const bool isSync = sample.isSync || !header_.tracks[sample.track].isPicture();
  packet->flags = (isSync ? AV_PKT_FLAG_KEY : 0) | (sample.hidden ? AV_PKT_FLAG_DISCARD : 0);
  return TrackPacket{sample.track, std::move(packet),
                     sample.protection ? std::make_unique<const Protection>(*sample.protection) : nullptr,
                     formats_.of(*sample.box, *sample.entry)};
}

// Without a handler, broken subtitles are no reason to stop a film.
void Mp4Stream::queueCues(const mp4::LocatedSample& sample, const TrackPacket& packet) {
  try {
    for (const TextCue& cue :
         cuesInSample(sample.entry->format, packet.bytes(), microsecondsOf(sample, sample.time),
                      microsecondsOf(sample, sample.time + sample.duration)))
      cues_.push_back(
          {sample.track, cue.packet(header_.tracks[sample.track].timeBase), nullptr, packet.format});
  } catch (const Error&) {
    if (onDamage_) leaveOut(sample, Damage::Kind::Corrupt, "a sample of subtitles is malformed");
  }
}

std::optional<TrackPacket> Mp4Stream::next() {
  while (cues_.empty()) {
    const std::optional<mp4::LocatedSample> sample = nextLocation();
    if (!sample) return std::nullopt;
    std::optional<TrackPacket> packet = read(*sample);
    if (!packet) {
      leaveOut(*sample, Damage::Kind::CutOff, kSamplesPastEnd);
    } else if (packet->format->parameters->codec_id == AV_CODEC_ID_WEBVTT) {
      queueCues(*sample, *packet);
    } else if (const char* fault =
                   onDamage_ ? faultInSample(*packet->format, packet->bytes(), packet->protection.get())
                             : nullptr) {
      leaveOut(*sample, Damage::Kind::Corrupt, fault);
    } else if (sample->isSync || !awaitingSync_.contains(sample->track)) {
      awaitingSync_.erase(sample->track);
      return packet;
    }
  }
  TrackPacket cue = std::move(cues_.front());
  cues_.pop_front();
  return cue;
}

void Mp4Stream::seek(int64_t microseconds) {
  cues_.clear();
  ends_.clear();
  cursor_->seek(microseconds);
}

}  // namespace pxc::media
