#include "media/unpacking/cenc_remuxer.h"

namespace pxc::media {
namespace {

constexpr size_t kMaxPacketsBeforePicture = 256;

std::string audioShapeOf(const CencTrack& track) {
  return fmt::format("{} channels at {} Hz", track.parameters->ch_layout.nb_channels,
                     track.parameters->sample_rate);
}

}  // namespace

CencRemuxer::CencRemuxer(CencReader& reader, HostDecryptor& decryptor, KeyTrial& trial,
                         const std::string& url, const std::string& name)
    : reader_(reader), decryptor_(decryptor), trial_(trial) {
  reader.requireNoCuts();
  tracks_.resize(reader.details().size());
  std::optional<TrackPacket> first = readClear();
  if (!first) {
    fail(PXC_ERROR_FORMAT,
         "{} has no samples; if it is an initialisation segment, give the stream's other segments after it",
         reader.name());
  }
  ahead_.push_back(std::move(*first));
  Contents contents = reader.contents();
  if (contents.tracks[0].parameters->codec_id == AV_CODEC_ID_VP9 && contents.tracks[0].parameters->format < 0)
    completeByDecoding(contents.tracks[0]);
  writer_.emplace(url, name, contents);
}

// An MP4 states VP9's depth and chroma, which WebM's header need not.
void CencRemuxer::completeByDecoding(TrackInfo& video) {
  while (ahead_.back().track != 0 && ahead_.size() < kMaxPacketsBeforePicture) {
    std::optional<TrackPacket> packet = readClear();
    if (!packet) return;
    ahead_.push_back(std::move(*packet));
  }
  const Codec decoder = openDecoder(*video.parameters, video.timeBase, Faults::Report);
  avcodec_send_packet(decoder.get(), ahead_.back().packet.get());
  video.parameters->format = decoder->pix_fmt;
  video.parameters->profile = decoder->profile;
}

std::optional<TrackPacket> CencRemuxer::readClear() {
  std::optional<TrackPacket> found = reader_.next();
  if (!found || !found->protection) return found;
  AVPacket& packet = *found->packet;
  check(av_packet_make_writable(&packet), "copy a packet");
  decryptor_.decrypt(*found->protection, {packet.data, static_cast<size_t>(packet.size)});
  trial_.add(*found, found->bytes());
  return found;
}

void CencRemuxer::followFormat(TrackPacket& found) {
  const CencTrack& first = reader_.details()[found.track];
  const CencTrack& format = *found.format;
  const std::shared_ptr<const CencTrack> previous = std::exchange(tracks_[found.track].format, found.format);
  // A transport stream's configuration is in its packets already, and so is that of VP9 and AV1.
  const bool hasNewConfig =
      *(previous ? *previous : first).config != *format.config && !format.mp4Entry.empty();
  const bool hasNewShape = format.isAudio() && audioShapeOf(format) != audioShapeOf(first);
  if (hasNewShape || (hasNewConfig && format.isAudio()))
    fail(PXC_ERROR_UNSUPPORTED,
         "the audio of {} changes from {} to {} after {} seconds, which one track cannot hold",
         reader_.name(), audioShapeOf(first), hasNewShape ? audioShapeOf(format) : "another configuration",
         toMicroseconds(found.packet->pts, first.timeBase) / 1000000);
  if (hasNewConfig && format.nalCodec != nullptr)
    SideData{AV_PKT_DATA_NEW_EXTRADATA, *format.config}.addTo(*found.packet);
}

std::optional<int64_t> CencRemuxer::advance() {
  std::optional<TrackPacket> found = ahead_.empty() ? readClear() : std::move(ahead_.front());
  if (!ahead_.empty()) ahead_.pop_front();
  if (!found) return std::nullopt;
  const AVPacket& packet = *found->packet;
  Track& track = tracks_[found->track];
  if (found->format != track.format) followFormat(*found);
  if (!isHidden(packet)) track.end = std::max(track.end, av_sat_add64(packet.pts, packet.duration));
  const int64_t time = reader_.tracks()[found->track].timeBase.microseconds(packet.pts);
  writer_->write(found->track, std::move(found->packet));
  ++count_;
  return time;
}

std::vector<std::string> CencRemuxer::finish() {
  for (uint32_t track = 0; track < tracks_.size(); ++track) writer_->endTrack(track, tracks_[track].end);
  writer_->finish();
  return writer_->losses();
}

}  // namespace pxc::media
