#include "codec/cenc/protection.h"

#include "codec/h264/nal_units.h"

namespace pxc::media {

uint64_t Protection::encryptedBytes() const {
  uint64_t total = 0;
  for (const ByteRange& range : ranges)
    total += scheme == Scheme::Cenc ? range.size : kAesBlockSize * pattern.encryptedBlocksIn(range.size);
  return total;
}

// Cenc's keystream goes on from one range to the next. Cbcs starts each again from the IV.
std::vector<EncryptedRun> Protection::runs(const Key& key, uint32_t offset) const {
  std::vector<EncryptedRun> all;
  uint32_t position = 0;
  for (const auto& [start, size] : ranges) {
    all.push_back({{offset + start, size}, &key, scheme, iv, position, pattern});
    position += size;
  }
  return all;
}

std::vector<h264::ProtectedUnit> protectedUnitsIn(ByteView sample, uint32_t lengthSize,
                                                  std::span<const EncryptedRun> runs) {
  std::vector<h264::ProtectedUnit> units;
  auto run = runs.begin();
  for (const ByteView bytes : h264::unitsIn(sample, lengthSize)) {
    const auto start = static_cast<uint32_t>(bytes.data() - sample.data());
    h264::ProtectedUnit& unit = units.emplace_back(h264::ProtectedUnit{bytes});
    for (; run != runs.end() && run->range.start > start && run->range.end() <= start + bytes.size(); ++run)
      unit.encrypted.emplace_back(*run).range.start -= start;
  }
  if (run != runs.end())
    fail(PXC_ERROR_UNSUPPORTED,
         "the video is encrypted across the edges of its H.264 units, against the standard");
  return units;
}

}  // namespace pxc::media
