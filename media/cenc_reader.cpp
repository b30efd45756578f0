#include "media/cenc_reader.h"

#include <tuple>

#include "codec/h264/nal_units.h"
#include "frames/message.h"
#include "media/unpacking/sample_entry.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

namespace pxc::media {
namespace {

constexpr const char* kSamplesPastEnd = "it lists samples past its end";

// Builds a `moov` box with only this track, its first sample entry as it was before encryption, and no
// samples.
Bytes bareHeaderOf(ByteView movie, const mp4::Track& track) {
  using mp4::boxOf;
  const auto boxAt = [](ByteView parent, std::string_view path) {
    return boxOf(path.substr(path.size() - 4), {mp4::requireBox(parent, path)});
  };
  const ByteView list = mp4::requireBox(track.table, "stsd");
  const mp4::SampleEntry& entry = track.entries[0];
  Bytes boxes;
  for (const mp4::Box& box : entry.boxes) append(boxes, boxOf(box.type, {box.body}));
  const Bytes table =
      boxOf("stbl",
            {boxOf("stsd", {list.first(4), Bytes{0, 0, 0, 1}, boxOf(entry.format, {entry.fields, boxes})})});
  const Bytes media =
      boxOf("mdia", {boxAt(track.box, "mdia/mdhd"), boxAt(track.box, "mdia/hdlr"), boxOf("minf", {table})});
  return boxOf("moov", {boxAt(movie, "mvhd"), boxOf("trak", {boxAt(track.box, "tkhd"), media})});
}

// Fills in the parameters that libavformat would learn by decoding, and that its muxers need.
void completePicture(AVCodecParameters& parameters, const mp4::SampleEntry& entry) {
  if (parameters.width == 0) {
    parameters.width = static_cast<int>(readBigEndian(entry.fields.subspan(24, 2)));
    parameters.height = static_cast<int>(readBigEndian(entry.fields.subspan(26, 2)));
  }
  const auto vp9 = std::ranges::find(entry.boxes, "vpcC", &mp4::Box::type);
  if (vp9 == entry.boxes.end()) return;
  const ByteView fields = mp4::FullBox(vp9->body).bytes(3);
  const int bits = fields[2] >> 4;
  const char* chroma = std::array{"420", "420", "422", "444"}.at(fields[2] >> 1 & 3);
  parameters.profile = fields[0];
  parameters.level = fields[1];
  parameters.format = av_get_pix_fmt(
      (bits == 8 ? fmt::format("yuv{}p", chroma) : fmt::format("yuv{}p{}le", chroma, bits)).c_str());
}

// libavformat parses the sample entry, since it knows every codec's.
CencTrack detailsOf(ByteView movie, const mp4::Track& track) {
  const Bytes header = bareHeaderOf(movie, track);
  Source source(header);
  Input input;
  bestEffort([&] { input = source.demux("mov"); });
  if (!input || input->nb_streams != 1)
    mp4::failDamaged(fmt::format("track {} cannot be understood", track.id));
  const AVStream& stream = *input->streams[0];
  CencTrack details{TrackInfo::of(stream), &track};
  details.timeBase = {1, static_cast<int>(track.timeScale)};
  details.disposition = track.enabled ? AV_DISPOSITION_DEFAULT : 0;
  details.appearance = appearanceOf(details);
  // Players need HEVC's hvc1 tag and Dolby Vision's, so those are kept. The muxer chooses any other tag.
  if (track.entries[0].format != "hvc1" && baseTagOf(details.parameters->codec_tag) == 0)
    details.parameters->codec_tag = 0;
  if (details.isPicture()) completePicture(*details.parameters, track.entries[0]);
  return details;
}

AVRational frameRateOf(const mp4::SampleList& list) {
  int64_t ticks = 0;
  for (const mp4::Sample& sample : list.samples()) ticks += sample.duration;
  AVRational rate = {0, 1};
  if (ticks > 0)
    av_reduce(&rate.num, &rate.den, std::ssize(list.samples()) * list.track().timeScale, ticks, INT32_MAX);
  return rate;
}

// Real ciphertext never has two blocks of zeros in a row. The run is longer by skip_byte_block, since the
// skipped blocks may be zeros.
bool hasBlankCiphertext(const TrackPacket& packet) {
  if (!packet.protection) return false;
  const Bytes zeros(sizeof(Block) * (2 + packet.protection->pattern.skip_byte_block));
  return std::ranges::any_of(packet.protection->protectedRanges, [&](const ByteRange& range) {
    return memmem(packet.bytes().data() + range.start, range.size, zeros.data(), zeros.size()) != nullptr;
  });
}

// The lengths of NAL units are in the clear, so they can be checked without the key.
bool hasValidNalUnits(const TrackPacket& packet) {
  const uint32_t lengthSize = h264::parseConfig(*packet.config).lengthSize;
  bool isValid = false;
  bestEffort([&] { isValid = !nalUnitsIn(packet.bytes(), lengthSize).empty(); });
  return isValid;
}

}  // namespace

CencReader::CencReader(std::unique_ptr<Source> source, const DamageHandler& onDamage)
    : PacketReader(std::move(source)), onDamage_(onDamage), movie_(this->source(), onDamage) {
  if (std::ranges::none_of(movie_.tracks(), &mp4::Track::isEncrypted)) {
    fail(PXC_ERROR_FORMAT, "{} is not a sealed file, and is not encrypted; 'pixelcrypt pack' seals it",
         this->source().location().name);
  }
  for (const mp4::Track& track : movie_.tracks()) {
    if (track.kind != mp4::TrackKind::Other) details_.push_back(detailsOf(movie_.header(), track));
  }
  // Audio tracks keep the file's order, by which the user numbers them.
  std::ranges::stable_sort(details_, std::greater(), [](const CencTrack& track) {
    return std::tuple(track.isPicture(), track.nalCodec() != nullptr,
                      track.isPicture() && track.box->enabled);
  });
  std::vector<size_t> chosen;
  for (const CencTrack& track : details_) chosen.push_back(track.box - movie_.tracks().data());
  cursor_.emplace(movie_, this->source(), chosen);
  for (uint32_t track = 0; track < details_.size(); ++track) {
    if (details_[track].isPicture()) details_[track].frameRate = frameRateOf(cursor_->firstSamplesOf(track));
    details_[track].sourceIndex = track;
    tracks_.push_back(clearTrackOf(details_[track], details_[track].isPicture()));
  }
}

std::vector<std::string> CencReader::leftOut() const {
  std::vector<std::string> descriptions;
  for (const mp4::Track& track : movie_.tracks()) {
    if (track.kind == mp4::TrackKind::Other)
      descriptions.push_back(fmt::format("the track with id {} ({})", track.id, track.handler));
  }
  return descriptions;
}

Contents CencReader::contents() const {
  Contents contents;
  for (const CencTrack& track : details_) contents.tracks.push_back(track.copy());
  return contents;
}

bool CencReader::isBestOfItsKind(uint32_t track) const {
  if (details_[track].isPicture()) return track == 0;
  const auto rank = [](const CencTrack& each) { return std::pair(!each.isPicture(), each.box->enabled); };
  return std::ranges::max_element(details_, {}, rank) == details_.begin() + track;
}

std::vector<KeyId> CencReader::firstKeyIds() const {
  std::vector<KeyId> ids;
  for (uint32_t track = 0; track < details_.size(); ++track) {
    if (!isBestOfItsKind(track)) continue;
    const mp4::SampleList& list = cursor_->firstSamplesOf(track);
    const auto first =
        std::ranges::find_if(list.samples(), [&](const auto& sample) { return list.encryptionOf(sample); });
    const mp4::EncryptionInfo& defaults = list.track().entries[0].encryption;
    if (first != list.samples().end()) {
      ids.push_back(list.encryptionOf(*first)->keyId);
    } else if (defaults.isProtected && defaults.keyId != KeyId{}) {
      // With key rotation, default_KID is zeros and names no key.
      ids.push_back(defaults.keyId);
    }
  }
  return ids;
}

void CencReader::leaveOut(const mp4::LocatedSample& sample, Damage::Kind kind, const char* cause) {
  if (!onDamage_) mp4::failCutOff(source());
  const int64_t time = tracks_[sample.track].timeBase.microseconds(sample.time);
  const uint64_t end = kind == Damage::Kind::CutOff ? sample.offset : sample.offset + sample.size;
  onDamage_({kind, cause, {{sample.offset, end}}, {{time, time}}});
  if (details_[sample.track].isPicture()) awaitingSync_.insert(sample.track);
}

std::optional<mp4::LocatedSample> CencReader::nextLocation() {
  while (std::optional<mp4::LocatedSample> sample = cursor_->next()) {
    if (sample->size > source().size() || sample->offset > source().size() - sample->size) {
      leaveOut(*sample, Damage::Kind::CutOff, kSamplesPastEnd);
      continue;
    }
    if (!onlyBestVideo_ || sample->track == 0 || !details_[sample->track].isPicture()) return sample;
  }
  return std::nullopt;
}

std::optional<TrackPacket> CencReader::read(const mp4::LocatedSample& sample) {
  if (sample.size > frames::kMaxMessageSize)
    fail(PXC_ERROR_LIMIT, "a sample is past the limit of {} MiB", frames::kMaxMessageSize / kMiB);
  Packet packet = packetOf(source().read(sample.offset, sample.size));
  if (static_cast<uint32_t>(packet->size) != sample.size) return std::nullopt;
  packet->pts = sample.time;
  packet->dts = sample.decodeTime;
  packet->duration = sample.duration;
  const bool isSync = sample.isSync || !details_[sample.track].isPicture();
  packet->flags = (isSync ? AV_PKT_FLAG_KEY : 0) | (sample.hidden ? AV_PKT_FLAG_DISCARD : 0);
  return TrackPacket{sample.track, std::move(packet),
                     sample.protection ? std::make_unique<const Protection>(*sample.protection) : nullptr,
                     sample.entry->config};
}

std::optional<TrackPacket> CencReader::next() {
  while (const std::optional<mp4::LocatedSample> sample = nextLocation()) {
    std::optional<TrackPacket> packet = read(*sample);
    if (!packet) {
      leaveOut(*sample, Damage::Kind::CutOff, kSamplesPastEnd);
    } else if (onDamage_ && (hasBlankCiphertext(*packet) ||
                             (details_[sample->track].isH264() && !hasValidNalUnits(*packet)))) {
      leaveOut(*sample, Damage::Kind::Corrupt, "a sample is blank or malformed");
    } else if (sample->isSync || !awaitingSync_.contains(sample->track)) {
      awaitingSync_.erase(sample->track);
      return packet;
    }
  }
  return std::nullopt;
}

}  // namespace pxc::media
