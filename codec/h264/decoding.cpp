#include "codec/h264/decoding.h"

#include "codec/h264/entropy_tables.h"
#include "codec/h264/nal_units.h"

namespace pxc::h264 {
namespace {

// Checking a slice costs a wait for the device.
constexpr int kMaxCheckedSlices = 4;

ByteRange place(Assembly& assembly, const ProtectedUnit& unit) {
  const auto start = static_cast<uint32_t>(assembly.bytes.size());
  const auto restStart = static_cast<uint32_t>(start + unit.bytes.size());
  append(assembly.bytes, unit.bytes);
  assembly.bytes.resize(restStart + unit.restSize);
  for (EncryptedRun run : unit.encrypted) {
    run.range.start += start;
    assembly.encrypted.push_back(run);
  }
  if (unit.restSize > 0) assembly.inserted.push_back({{restStart, unit.restSize}, unit.rest});
  return {start, restStart + unit.restSize - start};
}

// FFmpeg encrypts even the parameter sets that are among the samples.
Bytes parameterSetIn(const ProtectedUnit& unit, SampleDevice& device) {
  if (unit.bytes.size() + unit.restSize > kMaxParameterSetSize)
    fail(PXC_ERROR_FORMAT, "a parameter set is too long");
  Assembly assembly;
  place(assembly, unit);
  return unit.isClear() ? assembly.bytes : device.reveal(assembly);
}

// A sample with no encrypted bytes is no evidence about its key.
Origin originOf(const ProtectedSample& sample) {
  const bool usesKey =
      std::ranges::any_of(sample.units, [](const ProtectedUnit& unit) { return !unit.encrypted.empty(); });
  return {sample.microseconds, usesKey ? sample.doubtedKey : ""};
}

}  // namespace

void Decoding::checkDecodes(ByteView set) const {
  if (typeOf(set) == kSpsUnit) decoder_.checkDecodes(parseSps(set));
}

void Decoding::addParameterSet(ByteView unit) {
  if (sets_.add(unit)) checkDecodes(unit);
}

std::optional<SequencedPicture> Decoding::load(const ProtectedSample& sample, const Origin& origin,
                                               Loaded& loaded) {
  Assembly assembly;
  std::vector<ByteRange>& slices = loaded.slices;
  SampleHeaders headers(sets_);
  bool headersAreClear = true;
  for (const ProtectedUnit& unit : sample.units) {
    if (isParameterSet(unit.bytes)) {
      const Bytes set = parameterSetIn(unit, device_);
      if (headers.add(set)) checkDecodes(set);
    }
    if (!isSlice(unit.bytes)) continue;
    append(assembly.bytes, kStartCode);
    slices.push_back(place(assembly, unit));
    loaded.areEncrypted.push_back(!unit.encrypted.empty());
    headers.add(unit.clearStart());
    if (headers.slices().back().status == kHeaderCutShort && !unit.isClear()) headersAreClear = false;
  }
  if (slices.empty()) return std::nullopt;

  const VideoDecoder::Bitstream bitstream = decoder_.nextBitstream(assembly.bytes.size());
  assembly.bytes.resize(bitstream.size);
  loaded.memory = bitstream.memory;
  device_.loader().load(assembly, bitstream.memory);
  if (!headersAreClear) headers.replaceSlices(parser_->readHeaders(bitstream.memory, slices, sets_.rules()));
  std::optional<SequencedPicture> picture = sequencer_.next(headers);
  if (picture && picture->coded.isIntra && damage_.wantsSyntaxCheck(origin))
    checkSyntax(loaded, headers, origin);
  return picture;
}

void Decoding::checkSyntax(const Loaded& loaded, const SampleHeaders& headers, const Origin& origin) {
  const auto [sps, pps] = headers.setsInUse();
  const std::span<const SliceHeader> slices = headers.slices();
  int checked = 0;
  for (size_t i = 0; i < slices.size() && checked < kMaxCheckedSlices; ++i) {
    if (!loaded.areEncrypted[i]) continue;
    const uint32_t end = i + 1 < slices.size() ? slices[i + 1].firstMacroblock
                                               : sps->macroblocks.width * sps->macroblocks.height;
    if (!parser_->isWellFormed(loaded.memory, loaded.slices[i], sets_.rules(), dataRulesOf(*sps, *pps, end),
                               entropyTables()))
      fail(PXC_ERROR_FORMAT, "its slice data is malformed");
    ++checked;
  }
  if (checked > 0) damage_.noteWellFormed(origin);
}

bool Decoding::add(const ProtectedSample& sample) {
  const Origin origin = originOf(sample);
  if (!sample.damage.empty()) damage_.noteConcealed(origin, sample.damage);
  Loaded loaded;
  std::optional<SequencedPicture> picture;
  try {
    picture = load(sample, origin, loaded);
  } catch (const Error& error) {
    // A parameter set decrypted with the wrong key can appear to ask for any feature or size.
    const bool hidesSets = std::ranges::any_of(sample.units, [](const ProtectedUnit& unit) {
      return isParameterSet(unit.bytes) && !unit.encrypted.empty();
    });
    const bool isRefusal = error.status() == PXC_ERROR_UNSUPPORTED || error.status() == PXC_ERROR_LIMIT;
    if (error.status() != PXC_ERROR_FORMAT && !(isRefusal && hidesSets && damage_.doubts(origin))) throw;
    damage_.noteDamage(origin, error.what());
    return true;
  }
  if (!picture && !loaded.slices.empty() && !isEmpty()) damage_.noteConcealed(origin, kLostReference);
  if (!picture) return loaded.slices.empty();
  if (picture->followsLoss) damage_.noteConcealed(origin, kLostReference);
  isConcealing_ = !picture->startsAfresh && (isConcealing_ || picture->followsLoss);
  if (picture->lacksReferences && !picture->coded.isReference) return true;

  std::vector<uint32_t> sliceOffsets;
  for (const ByteRange& slice : loaded.slices)
    sliceOffsets.push_back(slice.start - uint32_t{kStartCode.size()});
  if (running_.size() == VideoDecoder::kMaxRunning) finishEarliest();
  const std::shared_ptr<Buffer> planes = freePlanes(picture->coded.sps->format());
  decoder_.start(picture->coded, sliceOffsets, planes->memory());
  running_.push_back({planes, std::nullopt});
  if (picture->startsAfresh) release();
  if (picture->lacksReferences) return true;
  if (!isConcealing_) running_.back().origin = origin;
  hold(*picture, sample);
  return true;
}

// More pictures are held than reordering needs, so that the host seldom waits for one that is being decoded.
void Decoding::hold(const SequencedPicture& picture, const ProtectedSample& sample) {
  const std::shared_ptr<const Sps>& sps = picture.coded.sps;
  while (held_.size() >= sps->reorderDepth + VideoDecoder::kMaxRunning) releaseFirst();
  const PictureFormat format = sps->format();
  held_.emplace(picture.place(), Planes{running_.back().planes, format, sample.appearance.pictureOf(format)});
  heldTimes_.emplace(sample.microseconds, sample.hidden);
}

void Decoding::releaseFirst() {
  const Planes planes = std::move(held_.extract(held_.begin()).mapped());
  const auto [time, hidden] = *heldTimes_.begin();
  heldTimes_.erase(heldTimes_.begin());
  while (std::ranges::count(running_, planes.buffer, &Running::planes) > 0) finishEarliest();
  if (!hidden) ready_.push_back({planes, time});
}

void Decoding::release(int64_t microseconds) {
  while (!held_.empty() && heldTimes_.begin()->first <= microseconds) releaseFirst();
}

void Decoding::finishEarliest() {
  const Running running = std::move(running_.front());
  running_.pop_front();
  const bool isSound = decoder_.finish();
  if (!running.origin) return;
  if (isSound) return damage_.noteDecoded(*running.origin);
  damage_.noteDamage(*running.origin, kDecoderError);
}

void Decoding::restart() {
  for (Running& running : running_) running.origin.reset();
  while (!running_.empty()) finishEarliest();
  sequencer_ = {};
  held_.clear();
  heldTimes_.clear();
  ready_.clear();
}

std::shared_ptr<Buffer> Decoding::freePlanes(const PictureFormat& format) {
  const uint64_t size = format.totalBytes();
  if (std::exchange(planesSize_, size) != size) planes_.clear();
  const auto unused = std::ranges::find(planes_, 1, &std::shared_ptr<Buffer>::use_count);
  return unused != planes_.end() ? *unused : planes_.emplace_back(decoder_.allocatePlanes(format));
}

}  // namespace pxc::h264
