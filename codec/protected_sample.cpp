#include "codec/protected_sample.h"

#include "codec/nal_codec.h"

namespace pxc {

std::vector<ProtectedNalUnit> protectedNalUnitsIn(ByteView sample, uint32_t lengthSize,
                                                  std::span<const EncryptedRun> runs) {
  std::vector<ProtectedNalUnit> nalUnits;
  auto run = runs.begin();
  for (const ByteView bytes : nalUnitsIn(sample, lengthSize)) {
    const auto start = static_cast<uint32_t>(bytes.data() - sample.data());
    ProtectedNalUnit& nalUnit = nalUnits.emplace_back(ProtectedNalUnit{bytes});
    for (; run != runs.end() && run->range.start > start && run->range.end() <= start + bytes.size(); ++run)
      nalUnit.encrypted.emplace_back(*run).range.start -= start;
  }
  if (run != runs.end())
    fail(PXC_ERROR_UNSUPPORTED,
         "the video is encrypted across NAL unit boundaries, which Common Encryption forbids");
  return nalUnits;
}

}  // namespace pxc
