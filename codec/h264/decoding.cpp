#include "codec/h264/decoding.h"

#include "codec/h264/entropy_tables.h"
#include "codec/h264/nal_units.h"

namespace pxc::h264 {
namespace {

// Checking a slice costs a wait for the device.
constexpr int kMaxCheckedSlices = 4;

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

// FFmpeg encrypts even the parameter sets that are among the samples.
Bytes parameterSetIn(const ProtectedNalUnit& nalUnit, SampleDevice& device) {
  if (nalUnit.bytes.size() + nalUnit.restSize > kMaxParameterSetSize)
    fail(PXC_ERROR_FORMAT, "a parameter set is too long");
  SampleUpload upload;
  place(upload, nalUnit);
  return nalUnit.isClear() ? upload.bytes : device.decryptToHost(upload);
}

// A sample with no encrypted bytes is no evidence about its key.
SampleOrigin originOf(const ProtectedSample& sample) {
  const bool usesKey = std::ranges::any_of(
      sample.nalUnits, [](const ProtectedNalUnit& nalUnit) { return !nalUnit.encrypted.empty(); });
  return {sample.microseconds, usesKey ? sample.unverifiedKeyId : ""};
}

}  // namespace

void DecodePipeline::checkDecodes(ByteView set) const {
  if (nalTypeOf(set) == kNalSps) decoder_.checkDecodes(parseSps(set));
}

void DecodePipeline::addParameterSet(ByteView nalUnit) {
  if (sets_.add(nalUnit)) checkDecodes(nalUnit);
}

std::optional<SequencedPicture> DecodePipeline::load(const ProtectedSample& sample,
                                                     const SampleOrigin& origin, Loaded& loaded) {
  SampleUpload upload;
  std::vector<ByteRange>& slices = loaded.slices;
  SampleHeaders headers(sets_);
  bool headersAreClear = true;
  for (const ProtectedNalUnit& nalUnit : sample.nalUnits) {
    if (isParameterSet(nalUnit.bytes)) {
      const Bytes set = parameterSetIn(nalUnit, device_);
      if (headers.add(set)) checkDecodes(set);
    }
    if (!isSlice(nalUnit.bytes)) continue;
    append(upload.bytes, kStartCode);
    slices.push_back(place(upload, nalUnit));
    loaded.areEncrypted.push_back(!nalUnit.encrypted.empty());
    headers.add(nalUnit.clearStart());
    if (headers.slices().back().status == kHeaderTruncated && !nalUnit.isClear()) headersAreClear = false;
  }
  if (slices.empty()) return std::nullopt;

  const VideoDecoder::Bitstream bitstream = decoder_.nextBitstream(upload.bytes.size());
  upload.bytes.resize(bitstream.size);
  loaded.memory = bitstream.memory;
  device_.loader().load(upload, bitstream.memory);
  if (!headersAreClear) headers.replaceSlices(parser_->readHeaders(bitstream.memory, slices, sets_.params()));
  std::optional<SequencedPicture> picture = sequencer_.next(headers);
  if (picture && picture->coded.isIntra && damage_.wantsSyntaxCheck(origin))
    checkSyntax(loaded, headers, origin);
  return picture;
}

void DecodePipeline::checkSyntax(const Loaded& loaded, const SampleHeaders& headers,
                                 const SampleOrigin& origin) {
  const auto [sps, pps] = headers.setsInUse();
  const std::span<const SliceHeader> slices = headers.slices();
  int checked = 0;
  for (size_t i = 0; i < slices.size() && checked < kMaxCheckedSlices; ++i) {
    if (!loaded.areEncrypted[i]) continue;
    const uint32_t end = i + 1 < slices.size() ? slices[i + 1].first_mb_in_slice
                                               : sps->sizeInMbs.width * sps->sizeInMbs.height;
    if (!parser_->isWellFormed(loaded.memory, loaded.slices[i], sets_.params(), dataParamsOf(*sps, *pps, end),
                               entropyTables()))
      fail(PXC_ERROR_FORMAT, "its slice data is malformed");
    ++checked;
  }
  if (checked > 0) damage_.noteWellFormed(origin);
}

bool DecodePipeline::add(const ProtectedSample& sample) {
  const SampleOrigin origin = originOf(sample);
  if (!sample.damage.empty()) damage_.noteConcealed(origin, sample.damage);
  Loaded loaded;
  std::optional<SequencedPicture> picture;
  try {
    picture = load(sample, origin, loaded);
  } catch (const Error& error) {
    // A parameter set decrypted with the wrong key can appear to ask for any feature or size.
    const bool hidesSets = std::ranges::any_of(sample.nalUnits, [](const ProtectedNalUnit& nalUnit) {
      return isParameterSet(nalUnit.bytes) && !nalUnit.encrypted.empty();
    });
    const bool isRefusal = error.status() == PXC_ERROR_UNSUPPORTED || error.status() == PXC_ERROR_LIMIT;
    if (error.status() != PXC_ERROR_FORMAT && !(isRefusal && hidesSets && damage_.isKeyUnverified(origin)))
      throw;
    damage_.noteDamage(origin, error.what());
    return true;
  }
  if (!picture && !loaded.slices.empty() && !isEmpty()) damage_.noteConcealed(origin, kLostReference);
  if (!picture) return loaded.slices.empty();
  if (picture->followsLoss) damage_.noteConcealed(origin, kLostReference);
  isConcealing_ = !picture->resetsPicOrder && (isConcealing_ || picture->followsLoss);
  if (picture->lacksReferences && !picture->coded.isReference) return true;

  std::vector<uint32_t> sliceOffsets;
  for (const ByteRange& slice : loaded.slices)
    sliceOffsets.push_back(slice.start - uint32_t{kStartCode.size()});
  if (running_.size() == VideoDecoder::kMaxRunning) finishEarliest();
  const std::shared_ptr<Buffer> planes = freePlanes(picture->coded.sps->format());
  decoder_.start(picture->coded, sliceOffsets, planes->memory());
  running_.push_back({planes, std::nullopt});
  if (picture->resetsPicOrder) release();
  if (picture->lacksReferences) return true;
  if (!isConcealing_) running_.back().origin = origin;
  hold(*picture, sample);
  return true;
}

// More pictures are held than reordering needs, so that the host seldom waits for one that is being decoded.
void DecodePipeline::hold(const SequencedPicture& picture, const ProtectedSample& sample) {
  const std::shared_ptr<const Sps>& sps = picture.coded.sps;
  while (held_.size() >= sps->max_num_reorder_frames + VideoDecoder::kMaxRunning) releaseFirst();
  const PictureFormat format = sps->format();
  held_.emplace(picture.picOrderCnt(), Planes{running_.back().planes, format, sample.appearance});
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
  for (Running& running : running_) running.origin.reset();
  while (!running_.empty()) finishEarliest();
  sequencer_ = {};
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

}  // namespace pxc::h264
