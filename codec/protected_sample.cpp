#include "codec/protected_sample.h"

namespace pxc {
namespace {

// Returns whether each NAL unit's length is in the clear, and that many bytes after it.
bool hasClearPrefixes(ByteView sample, uint32_t lengthSize, uint32_t headerSize,
                      std::span<const EncryptedRun> runs) {
  auto run = runs.begin();
  for (uint64_t at = 0; lengthSize > 0 && at + lengthSize <= sample.size();) {
    while (run != runs.end() && run->range.end() <= at) ++run;
    const uint64_t size = readBigEndian(sample.subspan(at, lengthSize));
    if (run != runs.end() && run->range.start < at + lengthSize + std::min<uint64_t>(headerSize, size))
      return false;
    at += lengthSize + size;
  }
  return true;
}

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

}  // namespace

void ProtectedSample::takeCencSample(const NalCodec& codec, ByteView sample, uint32_t lengthSize,
                                     std::vector<EncryptedRun> runs) {
  if (!hasClearPrefixes(sample, lengthSize, codec.nalHeaderSize, runs)) {
    const bool hasClearLengths = hasClearPrefixes(sample, lengthSize, 0, runs);
    unsplit = {sample, lengthSize, std::move(runs), hasClearLengths};
    return;
  }
  try {
    nalUnits = protectedNalUnitsIn(sample, lengthSize, runs);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_FORMAT) throw;
    damage = error.what();
  }
}

}  // namespace pxc
