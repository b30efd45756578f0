#include "media/mp4/samples.h"

namespace pxc::mp4 {
namespace {

// The flags of `tfhd`, and then those of `trun`.
constexpr uint32_t kBaseDataOffsetPresent = 0x1;
constexpr uint32_t kSampleDescriptionIndexPresent = 0x2;
constexpr uint32_t kDefaultSampleDurationPresent = 0x8;
constexpr uint32_t kDefaultSampleSizePresent = 0x10;
constexpr uint32_t kDefaultSampleFlagsPresent = 0x20;
constexpr uint32_t kDefaultBaseIsMoof = 0x20000;
constexpr uint32_t kDataOffsetPresent = 0x1;
constexpr uint32_t kFirstSampleFlagsPresent = 0x4;
constexpr uint32_t kSampleDurationPresent = 0x100;
constexpr uint32_t kSampleSizePresent = 0x200;
constexpr uint32_t kSampleFlagsPresent = 0x400;
constexpr uint32_t kSampleCompositionTimeOffsetsPresent = 0x800;
// This bit is in sample_flags.
constexpr uint32_t kSampleIsNonSyncSample = 0x10000;

void checkCount(uint64_t count, uint64_t room) {
  if (count <= room) return;
  if (count > kMaxSamples) fail(PXC_ERROR_LIMIT, "the file lists more than {} samples at once", kMaxSamples);
  failDamaged("it lists more samples than it can hold");
}

uint16_t entryNumbered(const Track& track, uint32_t number) {
  // A text track has one entry, though Shaka Packager names a second when it encrypts the other tracks.
  if (track.kind == TrackKind::Other || track.kind == TrackKind::Text) return 0;
  if (number == 0 || number > track.entries.size()) failDamaged("a sample refers to a missing sample entry");
  return static_cast<uint16_t>(number - 1);
}

std::vector<Sample> sizedSamples(ByteView table, uint64_t room) {
  const std::optional<ByteView> compact = findBox(table, "stz2");
  FullBox sizes(compact ? *compact : requireBox(table, "stsz"));
  const auto first = sizes.number<uint32_t>();
  const uint32_t bits = compact ? first & 0xff : first == 0 ? 32 : 0;
  const auto count = sizes.number<uint32_t>();
  sizes.require(!compact || bits == 4 || bits == 8 || bits == 16);
  checkCount(count, room);
  const ByteView listed = sizes.bytes(divideUp(uint64_t{count} * bits, 8));
  std::vector<Sample> samples(count, {.size = first});
  for (size_t i = 0; i < count && bits > 0; ++i) {
    const auto size = static_cast<uint32_t>(readBigEndian(listed.subspan(i * bits / 8, divideUp(bits, 8))));
    samples[i].size = bits != 4 ? size : i % 2 == 0 ? size >> 4 : size & 15;
  }
  return samples;
}

// Expands a run-length table of counts and values into a field of each sample.
template <typename T>
void expandRuns(ByteView box, std::span<Sample> samples, T Sample::*field) {
  FullBox runs(box);
  for (auto left = runs.number<uint32_t>(); left > 0 && !samples.empty(); --left) {
    const size_t count = std::min<size_t>(runs.number<uint32_t>(), samples.size());
    const T value = runs.number<T>();
    for (Sample& sample : samples.first(count)) sample.*field = value;
    samples = samples.subspan(count);
  }
}

void placeInChunks(const Track& track, std::span<Sample> samples) {
  const std::optional<ByteView> wide = findBox(track.table, "co64");
  FullBox offsets(wide ? *wide : requireBox(track.table, "stco"));
  FullBox runs(requireBox(track.table, "stsc"));
  const auto chunks = offsets.number<uint32_t>();
  auto runsLeft = runs.number<uint32_t>();
  size_t perChunk = 0;
  uint16_t entry = 0;
  for (uint64_t chunk = 1; chunk <= chunks && !samples.empty(); ++chunk) {
    for (; runsLeft > 0 && Fields(runs.rest()).number<uint32_t>() <= chunk; --runsLeft) {
      runs.number<uint32_t>();
      perChunk = runs.number<uint32_t>();
      entry = entryNumbered(track, runs.number<uint32_t>());
    }
    uint64_t offset = wide ? offsets.number<uint64_t>() : offsets.number<uint32_t>();
    const std::span<Sample> own = samples.first(std::min(perChunk, samples.size()));
    for (Sample& sample : own) {
      sample.offset = std::exchange(offset, offset + sample.size);
      sample.entry = entry;
      sample.startsChunk = &sample == own.data();
    }
    samples = samples.subspan(own.size());
  }
  if (!samples.empty()) failDamaged("some samples are in no chunk");
}

void markSyncSamples(ByteView box, std::span<Sample> samples) {
  FullBox numbers(box);
  for (Sample& sample : samples) sample.isSync = false;
  for (auto left = numbers.number<uint32_t>(); left > 0; --left) {
    if (const uint32_t index = numbers.number<uint32_t>() - 1; index < samples.size())
      samples[index].isSync = true;
  }
}

void setTimes(std::span<Sample> samples) {
  int64_t time = 0;
  for (Sample& sample : samples) sample.decodeTime = std::exchange(time, time + sample.duration);
}

void readTrackRun(ByteView box, const SampleDefaults& defaults, TrackFragment& fragment, uint64_t& offset,
                  uint64_t room) {
  FullBox run(box);
  const auto count = run.number<uint32_t>();
  checkCount(fragment.samples.size() + count, room);
  if (run.has(kDataOffsetPresent)) offset = fragment.base + run.number<int32_t>();
  const uint32_t firstFlags = run.flagged(kFirstSampleFlagsPresent, defaults.flags);
  for (uint32_t i = 0; i < count; ++i) {
    Sample& sample = fragment.samples.emplace_back(Sample{.offset = offset, .startsChunk = i == 0});
    sample.duration = run.flagged(kSampleDurationPresent, defaults.duration);
    sample.size = run.flagged(kSampleSizePresent, defaults.size);
    sample.isSync = (run.flagged(kSampleFlagsPresent, i == 0 ? firstFlags : defaults.flags) &
                     kSampleIsNonSyncSample) == 0;
    sample.compositionOffset = static_cast<int32_t>(run.flagged(kSampleCompositionTimeOffsetsPresent));
    offset += sample.size;
  }
}

}  // namespace

std::vector<Sample> samplesInTable(const Track& track, uint64_t room) {
  if (!findBox(track.table, "stsz") && !findBox(track.table, "stz2")) return {};
  std::vector<Sample> samples = sizedSamples(track.table, room);
  if (samples.empty()) return samples;
  placeInChunks(track, samples);
  expandRuns(requireBox(track.table, "stts"), samples, &Sample::duration);
  if (const auto offsets = findBox(track.table, "ctts"))
    expandRuns(*offsets, samples, &Sample::compositionOffset);
  if (const auto sync = findBox(track.table, "stss")) markSyncSamples(*sync, samples);
  setTimes(samples);
  return samples;
}

uint32_t trackIdOf(ByteView trackFragment) {
  return FullBox(requireBox(trackFragment, "tfhd")).number<uint32_t>();
}

TrackFragment readFragment(const Track& track, ByteView trackFragment, FragmentOffsets& offsets,
                           uint64_t room) {
  FullBox header(requireBox(trackFragment, "tfhd"));
  header.number<uint32_t>();
  TrackFragment fragment{header.has(kBaseDataOffsetPresent) ? header.number<uint64_t>()
                         : header.has(kDefaultBaseIsMoof)   ? offsets.start
                                                            : offsets.dataEnd};
  const SampleDefaults defaults{header.flagged(kSampleDescriptionIndexPresent, track.defaults.entry),
                                header.flagged(kDefaultSampleDurationPresent, track.defaults.duration),
                                header.flagged(kDefaultSampleSizePresent, track.defaults.size),
                                header.flagged(kDefaultSampleFlagsPresent, track.defaults.flags)};
  offsets.dataEnd = fragment.base;
  for (const Box& box : boxesIn(trackFragment)) {
    if (box.type == "trun") readTrackRun(box.body, defaults, fragment, offsets.dataEnd, room);
  }
  for (Sample& sample : fragment.samples) sample.entry = entryNumbered(track, defaults.entry);
  if (const auto start = findBox(trackFragment, "tfdt"))
    fragment.baseMediaDecodeTime = static_cast<int64_t>(std::min(FullBox(*start).wide(), kMaxTime));
  setTimes(fragment.samples);
  return fragment;
}

}  // namespace pxc::mp4
