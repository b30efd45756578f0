#include "codec/h264/nal_units.h"

#include "base/wire.h"

namespace pxc::h264 {
namespace {

std::vector<ByteView> splitAnnexB(ByteView sample) {
  std::vector<ByteView> nalUnits;
  const auto codeFrom = [&](ByteView::iterator from) {
    return std::search(from, sample.end(), kStartCode.begin(), kStartCode.end());
  };
  for (auto code = codeFrom(sample.begin()); code != sample.end();) {
    const auto start = code + kStartCode.size();
    code = codeFrom(start);
    ByteView nalUnit(start, code);
    while (!nalUnit.empty() && nalUnit.back() == 0) nalUnit = nalUnit.first(nalUnit.size() - 1);
    if (!nalUnit.empty()) nalUnits.push_back(nalUnit);
  }
  return nalUnits;
}

std::vector<ByteView> splitLengthPrefixed(ByteView sample, uint32_t lengthSize) {
  WireReader reader(sample, PXC_ERROR_FORMAT, "an H.264 NAL unit runs past the end of its sample");
  std::vector<ByteView> nalUnits;
  // Some muxers pad a sample.
  while (reader.rest().size() >= lengthSize) {
    const ByteView nalUnit = reader.bytes(readBigEndian(reader.bytes(lengthSize)));
    if (!nalUnit.empty()) nalUnits.push_back(nalUnit);
  }
  return nalUnits;
}

}  // namespace

std::vector<ByteView> nalUnitsIn(ByteView sample, uint32_t lengthSize) {
  std::vector<ByteView> nalUnits =
      lengthSize == 0 ? splitAnnexB(sample) : splitLengthPrefixed(sample, lengthSize);
  if (nalUnits.size() > H264Layout::kMaxNalUnits)
    fail(PXC_ERROR_LIMIT, "a picture has more than {} H.264 NAL units", H264Layout::kMaxNalUnits);
  return nalUnits;
}

void appendNalUnit(Bytes& sample, ByteView nalUnit, uint32_t lengthSize) {
  if (nalUnit.size() >> 8 * lengthSize != 0)
    fail(PXC_ERROR_FORMAT, "an H.264 NAL unit is too long for its length field");
  appendBigEndian(sample, nalUnit.size(), lengthSize);
  append(sample, nalUnit);
}

Config Config::parse(ByteView bytes) {
  Config config{.lengthSize = 0};
  const auto keep = [&](ByteView nalUnit) {
    if (!nalUnit.empty() && isParameterSet(nalUnit))
      config.parameterSets.emplace_back(nalUnit.begin(), nalUnit.end());
  };
  if (bytes.empty() || bytes[0] != 1) {
    std::ranges::for_each(nalUnitsIn(bytes, 0), keep);
    return config;
  }
  WireReader reader(bytes, PXC_ERROR_FORMAT, "the H.264 track's decoder configuration is malformed");
  config.lengthSize = (reader.bytes(5).back() & 3U) + 1;
  for (const uint32_t countMask : {31, 255}) {
    for (uint32_t left = reader.number<uint8_t>() & countMask; left > 0; --left)
      keep(reader.lengthPrefixed<uint16_t>());
  }
  return config;
}

Bytes Config::serialise() const {
  Bytes record = {1, 0, 0, 0, static_cast<uint8_t>(0xfc | (lengthSize - 1))};
  for (const auto& [type, maxCount] : {std::pair{kNalSps, 31}, std::pair{kNalPps, 255}}) {
    const size_t countAt = record.size();
    record.push_back(static_cast<uint8_t>(~maxCount));
    for (const Bytes& nalUnit : parameterSets) {
      if (nalTypeOf(nalUnit) != type) continue;
      if (record[countAt] == 0xff) fail(PXC_ERROR_LIMIT, "the H.264 track has too many parameter sets");
      ++record[countAt];
      appendLengthPrefixed<uint16_t>(record, nalUnit);
      if (type == kNalSps && nalUnit.size() >= 4) std::copy_n(&nalUnit[1], 3, &record[1]);
    }
  }
  // The High profile's record goes on to say 4:2:0, 8 bits and no extensions.
  if (record[1] == static_cast<uint8_t>(Profile::High)) append(record, Bytes{0xfd, 0xf8, 0xf8, 0});
  return record;
}

}  // namespace pxc::h264
