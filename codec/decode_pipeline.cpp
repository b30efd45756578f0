#include "codec/decode_pipeline.h"

#include "codec/sei.h"

namespace pxc {
namespace {

ByteRange place(SampleUpload& upload, const ProtectedNalUnit& nalUnit) {
  const auto start = static_cast<uint32_t>(upload.bytes.size());
  const auto restStart = static_cast<uint32_t>(start + nalUnit.bytes.size());
  append(upload.bytes, nalUnit.bytes);
  upload.bytes.resize(restStart + nalUnit.restSize);
  for (EncryptedRun run : nalUnit.encrypted) {
    run.range.start += start;
    upload.encrypted.push_back(run);
  }
  if (nalUnit.restSize > 0) upload.inserted.push_back({{restStart, nalUnit.restSize}, nalUnit.rest});
  return {start, restStart + nalUnit.restSize - start};
}

// A sample with no encrypted bytes is no evidence about its key.
SampleOrigin originOf(const ProtectedSample& sample) {
  const bool usesKey =
      sample.unsplit || std::ranges::any_of(sample.nalUnits, [](const ProtectedNalUnit& nalUnit) {
        return !nalUnit.encrypted.empty();
      });
  return {sample.microseconds, usesKey ? sample.unverifiedKeyId : ""};
}

}  // namespace

void DecodePipeline::Slices::add(const ProtectedNalUnit& nalUnit) {
  append(upload.bytes, kStartCode);
  ranges.push_back(place(upload, nalUnit));
  areEncrypted.push_back(!nalUnit.isClear());
}

DecodePipeline::DecodePipeline(const NalCodec& codec, SampleDevice& device, VideoDecoder& decoder,
                               bool needsSyntaxCheck)
    : codec_(codec),
      device_(device),
      splitter_(codec, device),
      decoder_(decoder),
      damage_(needsSyntaxCheck) {}

void DecodePipeline::addConfig(ByteView config) {
  const DecoderConfig parsed = codec_.parseConfig(config);
  for (const Bytes& nalUnit : parsed.parameterSets) addParameterSet(nalUnit);
  peakLuminance_ = 0;
  notePeakLuminance(std::vector<ByteView>(parsed.seiUnits.begin(), parsed.seiUnits.end()));
}

void DecodePipeline::notePeakLuminance(std::span<const ByteView> nalUnits) {
  peakLuminance_ = peakLuminanceIn(codec_, nalUnits).value_or(peakLuminance_);
}

// FFmpeg encrypts even the parameter sets that are among the samples.
Bytes DecodePipeline::parameterSetIn(const ProtectedNalUnit& nalUnit) {
  if (nalUnit.bytes.size() + nalUnit.restSize > kMaxParameterSetSize)
    fail(PXC_ERROR_FORMAT, "a parameter set is too long");
  SampleUpload upload;
  place(upload, nalUnit);
  return nalUnit.isClear() ? upload.bytes : device_.decryptToHost(upload);
}

Memory DecodePipeline::loadBitstream(Slices& slices) {
  const VideoDecoder::Bitstream bitstream = decoder_.nextBitstream(slices.ranges.back().end());
  slices.upload.bytes.resize(bitstream.size);
  device_.loader().load(slices.upload, bitstream.memory);
  return bitstream.memory;
}

// A parameter set decrypted with the wrong key can appear to ask for any feature or size.
bool DecodePipeline::isDamage(const Error& error, const ProtectedSample& sample,
                              const SampleOrigin& origin) const {
  if (error.status() == PXC_ERROR_FORMAT) return true;
  const bool hidesSets =
      sample.unsplit || std::ranges::any_of(sample.nalUnits, [&](const ProtectedNalUnit& nalUnit) {
        return codec_.isParameterSet(nalUnit.clearStart()) && !nalUnit.encrypted.empty();
      });
  const bool isRefusal = error.status() == PXC_ERROR_UNSUPPORTED || error.status() == PXC_ERROR_LIMIT;
  return isRefusal && hidesSets && damage_.isKeyUnverified(origin);
}

std::span<const ProtectedNalUnit> DecodePipeline::nalUnitsOf(const ProtectedSample& sample,
                                                             const SampleOrigin& origin) {
  if (!sample.unsplit) return sample.nalUnits;
  const std::span<const ProtectedNalUnit> nalUnits = splitter_.split(*sample.unsplit);
  if (!sample.unsplit->hasClearLengths && !nalUnits.empty()) damage_.noteVerified(origin);
  return nalUnits;
}

bool DecodePipeline::add(const ProtectedSample& sample) {
  const SampleOrigin origin = originOf(sample);
  if (!sample.damage.empty()) damage_.noteConcealed(origin, sample.damage);
  Slices slices;
  std::optional<LoadedPicture> loaded;
  try {
    loaded = load(nalUnitsOf(sample, origin), origin, slices);
  } catch (const Error& error) {
    if (!isDamage(error, sample, origin)) throw;
    damage_.noteDamage(origin, error.what());
    return true;
  }
  std::vector<ByteView> clearUnits;
  for (const ProtectedNalUnit& nalUnit : sample.nalUnits) clearUnits.push_back(nalUnit.clearStart());
  notePeakLuminance(clearUnits);

  if (!loaded && !slices.ranges.empty() && !isEmpty()) damage_.noteConcealed(origin, kLostReference);
  if (!loaded) return slices.ranges.empty();
  const FollowedPicture& picture = loaded->picture;
  if (picture.followsLoss) damage_.noteConcealed(origin, kLostReference);
  isConcealing_ = !picture.resetsPicOrder && (isConcealing_ || picture.followsLoss);
  if (loaded->isDecoded) decode(*loaded, slices, sample, origin);
  return true;
}

void DecodePipeline::decode(const LoadedPicture& loaded, const Slices& slices, const ProtectedSample& sample,
                            const SampleOrigin& origin) {
  std::vector<uint32_t> sliceOffsets;
  for (const ByteRange& slice : slices.ranges)
    sliceOffsets.push_back(slice.start - uint32_t{kStartCode.size()});
  if (running_.size() == VideoDecoder::kMaxRunning) finishEarliest();
  const std::shared_ptr<Buffer> planes = freePlanes(loaded.picture.format);
  start(sliceOffsets, planes->memory());
  running_.push_back({planes, std::nullopt});
  if (loaded.picture.resetsPicOrder) release();
  if (!loaded.isOutput) return;
  if (!isConcealing_) running_.back().origin = origin;
  hold(loaded.picture, sample);
}

// More pictures are held than reordering needs, so that the host seldom waits for one that is being decoded.
void DecodePipeline::hold(const FollowedPicture& picture, const ProtectedSample& sample) {
  while (held_.size() >= picture.maxReorderCount + VideoDecoder::kMaxRunning) releaseFirst();
  Planes planes{running_.back().planes, picture.format, sample.appearance};
  if (planes.appearance.peakLuminance == 0) planes.appearance.peakLuminance = peakLuminance_;
  held_.emplace(picture.picOrderCnt, std::move(planes));
  heldTimes_.emplace(sample.microseconds, sample.hidden);
}

void DecodePipeline::releaseFirst() {
  const Planes planes = std::move(held_.extract(held_.begin()).mapped());
  const auto [time, hidden] = *heldTimes_.begin();
  heldTimes_.erase(heldTimes_.begin());
  while (std::ranges::count(running_, planes.buffer, &Running::planes) > 0) finishEarliest();
  if (!hidden) ready_.push_back({planes, time});
}

void DecodePipeline::release(int64_t microseconds) {
  while (!held_.empty() && heldTimes_.begin()->first <= microseconds) releaseFirst();
}

void DecodePipeline::finishEarliest() {
  const Running running = std::move(running_.front());
  running_.pop_front();
  const bool isIntact = decoder_.finish();
  if (!running.origin) return;
  if (isIntact) return damage_.noteDecoded(*running.origin);
  damage_.noteDamage(*running.origin, kDecoderError);
}

void DecodePipeline::restart() {
  discardPictures();
  forgetReferences();
}

void DecodePipeline::discardPictures() {
  for (Running& running : running_) running.origin.reset();
  while (!running_.empty()) finishEarliest();
  held_.clear();
  heldTimes_.clear();
  ready_.clear();
}

std::shared_ptr<Buffer> DecodePipeline::freePlanes(const PictureFormat& format) {
  const uint64_t size = format.totalBytes();
  if (std::exchange(planesSize_, size) != size) planes_.clear();
  const auto unused = std::ranges::find(planes_, 1, &std::shared_ptr<Buffer>::use_count);
  return unused != planes_.end() ? *unused : planes_.emplace_back(decoder_.allocatePlanes(format));
}

}  // namespace pxc
