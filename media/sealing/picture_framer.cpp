#include "media/sealing/picture_framer.h"

#include "media/payload.h"
#include "media/track_setup.h"

namespace pxc::media {
namespace {

// Emulation prevention leaves no three zeros inside a NAL unit, so they are a hole. Some muxers leave padding
// or a start code in there.
void checkForHole(ByteView slice) {
  constexpr std::array<uint8_t, 3> kZeros{};
  // Zeros are rare in a slice, so looking for one is quicker than memmem.
  for (ByteView rest = slice; !rest.empty(); rest = rest.subspan(1)) {
    const auto* zero = static_cast<const uint8_t*>(std::memchr(rest.data(), 0, rest.size()));
    if (zero == nullptr) return;
    rest = rest.subspan(zero - rest.data());
    if (rest.size() < kZeros.size() || !std::ranges::equal(rest.first(kZeros.size()), kZeros)) continue;
    const auto next = std::ranges::find_if(rest, [](uint8_t byte) { return byte != 0; });
    if (next != rest.end() && *next != 1) fail(PXC_ERROR_FORMAT, "a part of it is blank");
    return;
  }
}

}  // namespace

PictureFramer::PictureFramer(TrackInfo info, int64_t origin, DamageHandler onDamage)
    : Framer(std::move(info), origin),
      onDamage_(std::move(onDamage)),
      codec_(findNalCodec(info_.codecName())) {
  if (codec_ == nullptr) {
    obstacle_ = fmt::format("the GPU path lacks {}", info_.codecName());
    return;
  }
  follower_ = codec_->createFollower();
  try {
    takeConfig(extradataOf(*info_.parameters));
    if (const std::optional<PictureFormat> format = follower_->firstFormat()) checkSize(*format);
  } catch (const Error& error) {
    stopFollowing(error.what());
  }
  setsHaveChanged_ = setsAreDue_ = false;
}

frames::Track PictureFramer::describe() const { return clearTrackOf(info_, true); }

void PictureFramer::takeConfig(ByteView bytes) {
  const DecoderConfig config = codec_->parseConfig(bytes);
  lengthSize_ = config.lengthSize;
  for (const Bytes& nalUnit : config.parameterSets) {
    if (follower_->addParameterSet(nalUnit)) setsHaveChanged_ = setsAreDue_ = true;
  }
}

void PictureFramer::checkSize(const PictureFormat& format) {
  const auto [width, height] = format.codedSize;
  if (!obstacle_.empty() ||
      (std::min(width, height) >= codec_->minSide && std::max(width, height) <= codec_->maxSide))
    return;
  obstacle_ = fmt::format("not every GPU decodes {} at {}x{}", codec_->title, width, height);
}

void PictureFramer::stopFollowing(const char* cause) {
  obstacle_ = cause;
  follower_.reset();
}

void PictureFramer::follow(Parsed& parsed) {
  const AVPacket& packet = *parsed.packet;
  if (const ByteView config = newExtradataOf(packet); !config.empty()) takeConfig(config);
  const std::vector<ByteView> nalUnits = nalUnitsIn(bytesOf(packet), lengthSize_);
  if (nalUnits.empty() && packet.size > 0) fail(PXC_ERROR_FORMAT, "it is blank");
  for (const ByteView nalUnit : nalUnits) {
    if (codec_->isSlice(nalUnit)) checkForHole(nalUnit);
  }
  const FollowedSample sample = follower_->follow(nalUnits);
  setsHaveChanged_ = setsHaveChanged_ || sample.changesParameterSets;
  parsed.picture = sample.picture;
  if (!sample.picture) {
    // The decoder is given nothing of this packet, so the next picture brings any new parameter sets.
    setsAreDue_ = setsAreDue_ || sample.changesParameterSets;
    return;
  }
  checkSize(sample.picture->format);
  const bool begins = !std::exchange(hasBegun_, true);
  parsed.isKey = sample.picture->isIdr || begins || (sample.picture->canBeginDecoding && isKeyFrame(packet));
  if (std::exchange(setsAreDue_, false) || (parsed.isKey && setsHaveChanged_))
    parsed.layout.parameterSets = follower_->parameterSets();
  for (size_t i = 0; i < nalUnits.size(); ++i) {
    const bool isRepeated = !parsed.layout.parameterSets.empty() && codec_->isParameterSet(nalUnits[i]);
    if (sample.clearSizes[i] && !isRepeated) parsed.units.push_back({nalUnits[i], *sample.clearSizes[i]});
  }
}

// Returns false if the picture is damaged.
bool PictureFramer::parse(Parsed& parsed) {
  try {
    if (follower_) follow(parsed);
  } catch (const Error& error) {
    if (error.status() == PXC_ERROR_FORMAT && onDamage_) {
      onDamage_(damageHere(Damage::Kind::Corrupt, fmt::format("a picture is malformed ({})", error.what())));
      return false;
    }
    if (error.status() != PXC_ERROR_UNSUPPORTED) throw;
    stopFollowing(error.what());
  }
  parsed.layout.hidden = isHidden(*parsed.packet);
  parsed.layout.isOpaque = !follower_;
  if (!follower_) parsed.isKey = isKeyFrame(*parsed.packet);
  return true;
}

void PictureFramer::add(Packet packet) {
  Parsed parsed{std::move(packet)};
  if (!parse(parsed)) return;
  const bool followsLoss = parsed.picture && parsed.picture->followsLoss;
  if (packetCount_++ == 0) lacksTimes_ = parsed.packet->pts == AV_NOPTS_VALUE;
  timeline_.place(*parsed.packet);
  if (lacksTimes_) {
    ptsGenerator_.add(*parsed.packet, parsed.picture, timeline_.durationOr(parsed.packet->duration));
    untimed_.push_back(std::move(parsed));
    emitTimed();
  } else {
    emitPicture(std::move(parsed));
  }
  if (followsLoss && onDamage_)
    onDamage_(damageHere(Damage::Kind::Corrupt, "a reference picture is missing"));
}

void PictureFramer::emitTimed() {
  for (; ptsGenerator_.take(); untimed_.pop_front()) emitPicture(std::move(untimed_.front()));
}

void PictureFramer::emitPicture(Parsed parsed) {
  const AVPacket& packet = *parsed.packet;
  Sample sample{
      {.key = parsed.isKey, .time = packet.pts, .layout = std::move(parsed.layout)}, {}, packet.dts};
  Bytes& payload = sample.payload;
  payload.reserve(packet.size + kKiB);
  appendRecordStart(payload, packet, packet.pts, true);
  ByteView rest = bytesOf(packet);
  size_t unitsEnd = 0;
  for (const auto& [bytes, clearSize] : parsed.units) {
    const size_t gap = bytes.data() - rest.data();
    append(payload, rest.first(gap));
    const ByteView clear = bytes.first(clearSize);
    sample.header.layout->nalUnits.push_back({{clear.begin(), clear.end()},
                                              static_cast<uint32_t>(bytes.size() - clearSize),
                                              static_cast<uint32_t>(payload.size() - unitsEnd)});
    append(payload, bytes.subspan(clearSize));
    unitsEnd = payload.size();
    rest = rest.subspan(gap + bytes.size());
  }
  append(payload, rest);
  if (!isHidden(packet))
    end_ = std::max(end_, av_sat_add64(packet.pts, timeline_.durationOr(packet.duration)));
  emit(std::move(sample));
}

void PictureFramer::drain() {
  ptsGenerator_.finish();
  emitTimed();
  if (follower_ && !hasBegun_ && packetCount_ > 0)
    stopFollowing("the video has no intra picture to begin from");
}

}  // namespace pxc::media
