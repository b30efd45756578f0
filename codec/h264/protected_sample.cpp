#include "codec/h264/protected_sample.h"

#include "codec/h264/nal_units.h"

namespace pxc::h264 {

std::vector<ProtectedUnit> protectedUnitsIn(ByteView sample, uint32_t lengthSize,
                                            std::span<const EncryptedRun> runs) {
  std::vector<ProtectedUnit> units;
  auto run = runs.begin();
  for (const ByteView bytes : unitsIn(sample, lengthSize)) {
    const auto start = static_cast<uint32_t>(bytes.data() - sample.data());
    ProtectedUnit& unit = units.emplace_back(ProtectedUnit{bytes});
    for (; run != runs.end() && run->range.start > start && run->range.end() <= start + bytes.size(); ++run)
      unit.encrypted.emplace_back(*run).range.start -= start;
  }
  if (run != runs.end())
    fail(PXC_ERROR_UNSUPPORTED,
         "the video is encrypted across the edges of its H.264 units, against the standard");
  return units;
}

}  // namespace pxc::h264
