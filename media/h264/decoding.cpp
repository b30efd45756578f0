#include "media/h264/decoding.h"

#include "media/h264/units.h"

namespace pxc::h264 {
namespace {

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
Bytes parameterSetIn(const ProtectedUnit& unit, media::SampleDevice& device) {
  if (unit.bytes.size() + unit.restSize > kMaxParameterSetSize)
    fail(PXC_ERROR_FORMAT, "a parameter set is too long");
  Assembly assembly;
  place(assembly, unit);
  return unit.isClear() ? assembly.bytes : device.reveal(assembly);
}

}  // namespace

void Decoding::Origin::failDamaged(std::string_view reason) const {
  const std::string what = fmt::format("the picture at {:.3f} seconds cannot be decoded ({})",
                                       static_cast<double>(microseconds) / 1e6, reason);
  if (doubtedKey.empty()) fail(PXC_ERROR_FORMAT, "the video is damaged: {}", what);
  fail(PXC_ERROR_WRONG_KEY, "wrong key for key id {}, or a damaged file: {}", doubtedKey, what);
}

void Decoding::checkDecodes(ByteView set) const {
  if (typeOf(set) == kSpsUnit) decoder_.checkDecodes(parseSps(set));
}

void Decoding::addParameterSet(ByteView unit) {
  if (sets_.add(unit)) checkDecodes(unit);
}

std::optional<SequencedPicture> Decoding::load(const ProtectedSample& sample,
                                               std::vector<uint32_t>& sliceOffsets) {
  Assembly assembly;
  std::vector<ByteRange> slices;
  SampleHeaders headers(sets_);
  bool headersAreClear = true;
  for (const ProtectedUnit& unit : sample.units) {
    if (isParameterSet(unit.bytes)) {
      const Bytes set = parameterSetIn(unit, device_);
      if (headers.add(set)) checkDecodes(set);
    }
    if (!isSlice(unit.bytes)) continue;
    sliceOffsets.push_back(static_cast<uint32_t>(assembly.bytes.size()));
    append(assembly.bytes, kStartCode);
    slices.push_back(place(assembly, unit));
    headers.add(unit.clearStart());
    if (headers.slices().back().status == kHeaderCutShort && !unit.isClear()) headersAreClear = false;
  }
  if (slices.empty()) return std::nullopt;

  const VideoDecoder::Bitstream bitstream = decoder_.nextBitstream(assembly.bytes.size());
  assembly.bytes.resize(bitstream.size);
  device_.loader().load(assembly, bitstream.memory);
  if (!headersAreClear)
    headers.replaceSlices(device_.loader().readHeaders(bitstream.memory, slices, sets_.rules()));
  return sequencer_.next(headers);
}

bool Decoding::add(const ProtectedSample& sample) {
  const Origin origin{sample.microseconds, sample.doubtedKey};
  std::vector<uint32_t> sliceOffsets;
  std::optional<SequencedPicture> picture;
  try {
    picture = load(sample, sliceOffsets);
  } catch (const Error& error) {
    // What a wrong key makes of a parameter set can look like any feature or size.
    const bool hidesSets = std::ranges::any_of(sample.units, [](const ProtectedUnit& unit) {
      return isParameterSet(unit.bytes) && !unit.encrypted.empty();
    });
    const bool isRefusal = error.status() == PXC_ERROR_UNSUPPORTED || error.status() == PXC_ERROR_LIMIT;
    if (error.status() == PXC_ERROR_FORMAT || (isRefusal && hidesSets)) origin.failDamaged(error.what());
    throw;
  }
  if (!picture) return sliceOffsets.empty();
  if (picture->lacksReferences && !picture->coded.isReference) return true;

  if (running_.size() == VideoDecoder::kMostRunning) finishEarliest();
  const std::shared_ptr<Buffer> planes = freePlanes(picture->coded.sps->planesSize());
  decoder_.start(picture->coded, sliceOffsets, planes->memory());
  running_.push_back({planes, std::nullopt});
  if (picture->startsAfresh) release();
  if (picture->lacksReferences) return true;
  running_.back().origin = origin;
  hold(*picture, sample);
  return true;
}

// More are held than the order needs, so that the host seldom waits for a picture that is running.
void Decoding::hold(const SequencedPicture& picture, const ProtectedSample& sample) {
  const std::shared_ptr<const Sps>& sps = picture.coded.sps;
  while (held_.size() >= sps->reorderDepth + VideoDecoder::kMostRunning) releaseFirst();
  held_.emplace(picture.place(), Planes{running_.back().planes, sps, sample.appearance.pictureOf(*sps)});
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
  if (!decoder_.finish() && running.origin) running.origin->failDamaged("the decoder reports an error");
}

void Decoding::restart() {
  for (Running& running : running_) running.origin.reset();
  while (!running_.empty()) finishEarliest();
  sequencer_ = {};
  held_.clear();
  heldTimes_.clear();
  ready_.clear();
}

std::shared_ptr<Buffer> Decoding::freePlanes(uint64_t size) {
  if (std::exchange(planesSize_, size) != size) planes_.clear();
  const auto unused = std::ranges::find(planes_, 1, &std::shared_ptr<Buffer>::use_count);
  return unused != planes_.end() ? *unused : planes_.emplace_back(decoder_.allocatePlanes(size));
}

}  // namespace pxc::h264
