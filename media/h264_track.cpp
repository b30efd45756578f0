#include "media/h264_track.h"

namespace pxc::media {
namespace {

constexpr uint32_t kSealedLengthSize = 4;

// If `sets` is not empty, it replaces the sample's own parameter sets, just before the first slice.
H264Layout splitNalUnits(std::span<const ByteView> nalUnits, std::span<const h264::SliceHeader> headers,
                         std::vector<Bytes> sets, Bytes& payload) {
  H264Layout layout;
  const auto add = [&](ByteView nalUnit, size_t clearSize) {
    const ByteView clear = nalUnit.first(clearSize);
    layout.nalUnits.push_back(
        {{clear.begin(), clear.end()}, static_cast<uint32_t>(nalUnit.size() - clearSize)});
    append(payload, nalUnit.subspan(clearSize));
  };
  auto header = headers.begin();
  for (const ByteView nalUnit : nalUnits) {
    if (h264::isSlice(nalUnit)) {
      for (const Bytes& set : std::exchange(sets, {})) add(set, set.size());
      add(nalUnit, (header++)->size);
    } else if (!h264::isParameterSet(nalUnit)) {
      add(nalUnit, 1);
    } else if (sets.empty()) {
      add(nalUnit, nalUnit.size());
    }
  }
  return layout;
}

// Emulation prevention leaves no three zeros inside a NAL unit, so they are a hole. Some muxers leave padding
// or a start code in there.
void checkForHoles(ByteView sample, std::span<const ByteView> nalUnits) {
  constexpr std::array<uint8_t, 3> kZeros{};
  if (nalUnits.empty() && !sample.empty()) fail(PXC_ERROR_FORMAT, "it is blank");
  for (const ByteView nalUnit : nalUnits) {
    if (!h264::isSlice(nalUnit)) continue;
    const auto* zeros =
        static_cast<const uint8_t*>(memmem(nalUnit.data(), nalUnit.size(), kZeros.data(), kZeros.size()));
    const ByteView rest = nalUnit.subspan(zeros != nullptr ? zeros - nalUnit.data() : nalUnit.size());
    const auto next = std::ranges::find_if(rest, [](uint8_t byte) { return byte != 0; });
    if (next != rest.end() && *next != 1) fail(PXC_ERROR_FORMAT, "a part of it is blank");
  }
}

}  // namespace

H264Track::H264Track(SourceStreams& streams)
    : SourceTrack(streams, streams.video()), appearance_(appearanceOf(stream_)) {
  const AVCodecParameters& parameters = *stream_.codecpar;
  if (parameters.codec_id != AV_CODEC_ID_H264)
    fail(PXC_ERROR_UNSUPPORTED, "the video is {}, not H.264", avcodec_get_name(parameters.codec_id));
  takeConfig(viewOf(parameters.extradata, parameters.extradata_size));
  setsHaveChanged_ = setsAreDue_ = false;
  const Size declared = {static_cast<uint32_t>(parameters.width), static_cast<uint32_t>(parameters.height)};
  setup_ = {
      sets_.firstSps() != nullptr ? appearance_.pictureOf(sets_.firstSps()->format()) : Picture{declared},
      frameRate(), h264::serialiseConfig({kSealedLengthSize, sets_.nalUnits()}), colourTagsOf(parameters)};
}

void H264Track::takeConfig(ByteView bytes) {
  const DecoderConfig config = h264::parseConfig(bytes);
  lengthSize_ = config.lengthSize;
  for (const Bytes& nalUnit : config.parameterSets) {
    if (sets_.add(nalUnit)) setsHaveChanged_ = setsAreDue_ = true;
  }
}

frames::Track H264Track::describe() const {
  return {frames::TrackKind::Picture, timeBaseOf(stream_.time_base), setup_.serialise()};
}

// The timeline fixes decoding times, which only rise. Each picture keeps its offset from its decoding time.
void H264Track::setTimes(const AVPacket& packet, int64_t duration, Sample& sample) {
  // Matroska has no decoding times, and FFmpeg works them out only after the first few pictures.
  if (packet.dts != AV_NOPTS_VALUE) {
    decodeTime_ = packet.dts;
  } else if (decodeTime_) {
    decodeTime_ = av_sat_add64(*decodeTime_, 1);
  } else if (packet.pts != AV_NOPTS_VALUE) {
    decodeTime_ =
        av_sat_sub64(packet.pts, stream_.codecpar->video_delay * std::min<int64_t>(duration, INT32_MAX));
  }
  const bool hasTime = packet.pts != AV_NOPTS_VALUE;
  const int64_t decoded = timeline_.place(hasTime ? *decodeTime_ : packet.dts, duration);
  sample.setTimes(decoded, hasTime ? av_sat_add64(packet.pts, timeline_.offset()) : decoded);
}

std::optional<Sample> H264Track::take(const AVPacket& packet) {
  size_t size = 0;
  if (const uint8_t* config = av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, &size))
    takeConfig({config, size});
  const std::vector<ByteView> nalUnits = nalUnitsIn(bytesOf(packet), lengthSize_);
  checkForHoles(bytesOf(packet), nalUnits);
  h264::SampleHeaders headers(sets_);
  bool changesSets = false;
  for (const ByteView nalUnit : nalUnits) {
    if (headers.add(nalUnit)) setsHaveChanged_ = changesSets = true;
  }
  const std::span<const h264::SliceHeader> slices = headers.slices();
  // A recording that starts in mid-stream has pictures before its first parameter sets.
  const bool isReadable = !slices.empty() && (pictureCount_ > 0 || slices[0].status == h264::kHeaderRead);
  const auto picture = isReadable ? sequencer_.next(headers) : std::nullopt;
  if (!picture) {
    if (!slices.empty() && pictureCount_ == 0) ++skippedAtStart_;
    setsAreDue_ = setsAreDue_ || changesSets;
    return std::nullopt;
  }
  followsLoss_ = picture->followsLoss;

  const bool isKey =
      picture->coded.isIdr || pictureCount_ == 0 ||
      (picture->coded.isIntra && picture->coded.isReference && (packet.flags & AV_PKT_FLAG_KEY) != 0);
  Sample sample{{.key = isKey, .picture = appearance_.pictureOf(picture->coded.sps->format())}};
  const bool needsSets = std::exchange(setsAreDue_, false) || (isKey && setsHaveChanged_);
  Rectangle& whole = sample.header.picture->rectangles.emplace_back(
      Rectangle{.size = sample.header.picture->size, .encoding = Encoding::H264});
  whole.h264 =
      splitNalUnits(nalUnits, slices, needsSets ? sets_.nalUnits() : std::vector<Bytes>{}, sample.payload);
  whole.payloadSize = static_cast<uint32_t>(sample.payload.size());
  sample.header.picture->check(sample.payload.size());
  whole.h264.hidden = (packet.flags & AV_PKT_FLAG_DISCARD) != 0;
  const int64_t duration = packet.duration > 0 ? packet.duration : usualDuration();
  setTimes(packet, duration, sample);
  if (!whole.h264.hidden) end_ = std::max(end_, av_sat_add64(sample.header.time, duration));
  if (pictureCount_++ == 0) lacksTimes_ = packet.pts == AV_NOPTS_VALUE;
  if (!lacksTimes_) return sample;
  ptsGenerator_.add(std::move(sample), *picture, duration);
  return ptsGenerator_.take();
}

std::optional<Sample> H264Track::takeOrReport(const AVPacket& packet) {
  std::optional<Sample> sample;
  try {
    sample = take(packet);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_FORMAT) throw;
    report(Damage::Kind::Corrupt, fmt::format("a picture is malformed ({})", error.what()));
  }
  if (std::exchange(followsLoss_, false)) report(Damage::Kind::Corrupt, "a reference picture is missing");
  return sample;
}

std::optional<Sample> H264Track::next() {
  if (std::optional<Sample> sample = ptsGenerator_.take()) return sample;
  while (const Packet packet = streams_.next(stream_)) {
    if (std::optional<Sample> sample = takeOrReport(*packet)) return sample;
  }
  if (!streams_.hasEnded(stream_)) return std::nullopt;
  if (pictureCount_ == 0 && skippedAtStart_ > 0)
    fail(PXC_ERROR_UNSUPPORTED, "the video has no intra picture to begin from");
  ptsGenerator_.finish();
  return ptsGenerator_.take();
}

std::vector<ProtectedNalUnit> protectedNalUnitsOf(const H264Layout& layout, Memory payload) {
  std::vector<ProtectedNalUnit> nalUnits;
  for (const SplitNalUnit& nalUnit : layout.nalUnits) {
    nalUnits.push_back({.bytes = nalUnit.clear, .rest = payload, .restSize = nalUnit.sealedSize});
    payload = payload + nalUnit.sealedSize;
  }
  return nalUnits;
}

Bytes joinNalUnits(const H264Layout& layout, ByteView payload) {
  Bytes sample;
  for (const SplitNalUnit& nalUnit : layout.nalUnits) {
    appendBigEndian(sample, nalUnit.clear.size() + nalUnit.sealedSize, kSealedLengthSize);
    append(sample, nalUnit.clear);
    append(sample, payload.first(nalUnit.sealedSize));
    payload = payload.subspan(nalUnit.sealedSize);
  }
  return sample;
}

}  // namespace pxc::media
