#include "media/mp4/sample_list.h"

namespace pxc::mp4 {
namespace {

// A group_description_index above this refers to the fragment's own `sgpd` box.
constexpr uint32_t kFragmentLocalGroupBase = 0x10000;
constexpr uint32_t kUseSubsampleEncryption = 0x2;
constexpr uint32_t kOverridesDefaults = 0x1;
constexpr uint32_t kSubsampleSize = 6;

// Returns the `saiz` or `saio` box for Common Encryption, positioned after any aux_info_type and its
// parameter.
std::optional<FullBox> auxiliaryBox(ByteView parent, std::string_view type) {
  for (const Box& box : boxesIn(parent)) {
    if (box.type != type) continue;
    FullBox fields(box.body);
    if (isAboutEncryption(fields)) return fields;
  }
  return std::nullopt;
}

// Returns each sample's group_description_index, where 0 means no group.
std::vector<uint32_t> groupDescriptionIndices(ByteView parent, size_t count, uint32_t defaultIndex) {
  std::vector<uint32_t> numbers;
  for (const Box& box : boxesIn(parent)) {
    if (box.type != "sbgp") continue;
    FullBox runs(box.body);
    if (!std::ranges::equal(runs.bytes(4), viewOf("seig"))) continue;
    if (runs.version == 1) runs.number<uint32_t>();
    for (auto left = runs.number<uint32_t>(); left > 0; --left) {
      const size_t end = std::min(count, numbers.size() + runs.number<uint32_t>());
      numbers.resize(end, runs.number<uint32_t>());
    }
  }
  numbers.resize(count, defaultIndex);
  return numbers;
}

}  // namespace

bool isAboutEncryption(FullBox& auxiliary) {
  constexpr uint32_t kAuxInfoTypePresent = 0x1;
  if (!auxiliary.has(kAuxInfoTypePresent)) return true;
  const ByteView type = auxiliary.bytes(8).first(4);
  return schemeNamed(std::string(type.begin(), type.end())).has_value();
}

SampleList::SampleList(const Track& track) : track_(&track) {
  for (const SampleEntry& entry : track.entries) groups_.push_back(entry.encryption);
  groups_.insert(groups_.end(), track.groups.entries.begin(), track.groups.entries.end());
}

void SampleList::add(std::vector<Sample> samples, ByteView parent, uint64_t base, const ReadAt& readAt) {
  assignGroups(samples, parent);
  if (std::ranges::any_of(samples,
                          [this](const Sample& sample) { return encryptionOf(sample) != nullptr; })) {
    const auto box = findBox(parent, "senc");
    const auto sizes = auxiliaryBox(parent, "saiz");
    const auto offsets = auxiliaryBox(parent, "saio");
    if (box) readSenc(samples, FullBox(*box));
    if (!box && sizes && offsets) readAuxiliaryInfo(samples, *sizes, *offsets, base, readAt);
  }
  if (samples_.empty()) return samples_.swap(samples);
  samples_.insert(samples_.end(), samples.begin(), samples.end());
}

void SampleList::assignGroups(std::span<Sample> samples, ByteView parent) {
  const bool isFragment = parent.data() != track_->table.data();
  const SeigGroups own = isFragment ? SeigGroups::in(parent) : SeigGroups{};
  const size_t firstOwn = groups_.size();
  groups_.insert(groups_.end(), own.entries.begin(), own.entries.end());
  const uint32_t defaultIndex =
      own.defaultIndex != 0 ? own.defaultIndex | kFragmentLocalGroupBase : track_->groups.defaultIndex;
  const std::vector<uint32_t> numbers = groupDescriptionIndices(parent, samples.size(), defaultIndex);
  for (size_t i = 0; i < samples.size(); ++i) {
    const bool isOwn = isFragment && numbers[i] > kFragmentLocalGroupBase;
    const size_t number = numbers[i] - (isOwn ? kFragmentLocalGroupBase : 0);
    if (number > (isOwn ? own : track_->groups).entries.size())
      failDamaged("a sample refers to a missing seig sample group");
    samples[i].group = static_cast<uint32_t>(
        number == 0 ? samples[i].entry : (isOwn ? firstOwn : track_->entries.size()) + number - 1);
  }
}

void SampleList::readSenc(std::span<Sample> samples, FullBox box) {
  box.require(!box.has(kOverridesDefaults));
  const auto count = box.number<uint32_t>();
  if (count == 0) return;
  if (count != samples.size()) failDamaged("its senc box has the wrong sample count");
  for (Sample& sample : samples) {
    const ByteView start = box.rest();
    box.bytes(groups_[sample.group].perSampleIvSize);
    if (box.has(kUseSubsampleEncryption)) box.bytes(uint64_t{kSubsampleSize} * box.number<uint16_t>());
    sample.auxiliary = {static_cast<uint32_t>(auxiliary_.size()),
                        static_cast<uint32_t>(start.size() - box.rest().size())};
    append(auxiliary_, start.first(sample.auxiliary.size));
  }
}

// A `saio` box has one offset for all samples, or one for each chunk.
void SampleList::readAuxiliaryInfo(std::span<Sample> samples, FullBox sizes, FullBox offsets, uint64_t base,
                                   const ReadAt& readAt) {
  const auto defaultSize = sizes.number<uint8_t>();
  samples = samples.first(std::min<size_t>(sizes.number<uint32_t>(), samples.size()));
  const bool byChunk = offsets.number<uint32_t>() > 1;
  for (size_t next = 0; next < samples.size();) {
    uint32_t size = 0;
    do {
      samples[next].auxiliary = {static_cast<uint32_t>(auxiliary_.size() + size),
                                 defaultSize != 0 ? defaultSize : sizes.number<uint8_t>()};
      size += samples[next++].auxiliary.size;
    } while (next < samples.size() && !(byChunk && samples[next].startsChunk));
    const Bytes bytes = readAt(base + offsets.wide(), size);
    offsets.require(bytes.size() == size && auxiliary_.size() + size < kGiB);
    append(auxiliary_, bytes);
  }
}

const EncryptionInfo* SampleList::encryptionOf(const Sample& sample) const {
  const EncryptionInfo& encryption = groups_[sample.group];
  return track_->entries[sample.entry].scheme && encryption.isProtected ? &encryption : nullptr;
}

std::optional<Protection> SampleList::protectionOf(const Sample& sample) const {
  const EncryptionInfo* encryption = encryptionOf(sample);
  if (encryption == nullptr || sample.size == 0) return std::nullopt;
  Protection protection{*track_->entries[sample.entry].scheme, encryption->keyId, encryption->iv,
                        encryption->pattern};
  if (sample.auxiliary.size < encryption->perSampleIvSize) failDamaged("an encrypted sample has no IV");
  Fields fields(ByteView(auxiliary_).subspan(sample.auxiliary.start, sample.auxiliary.size));
  std::copy_n(fields.bytes(encryption->perSampleIvSize).begin(), encryption->perSampleIvSize,
              protection.iv.begin());

  uint32_t left = fields.rest().empty() ? 0 : fields.number<uint16_t>();
  uint64_t end = left == 0 ? sample.size : 0;
  if (left == 0) protection.protectedRanges.push_back({0, sample.size});
  for (; left > 0; --left) {
    end += fields.number<uint16_t>();
    const auto size = fields.number<uint32_t>();
    if (size > 0) protection.protectedRanges.push_back({static_cast<uint32_t>(end), size});
    end += size;
  }
  if (end != sample.size) failDamaged("a sample's subsamples do not add up to its size");
  if (protection.encryptedBytes() == 0) return std::nullopt;
  return protection;
}

}  // namespace pxc::mp4
