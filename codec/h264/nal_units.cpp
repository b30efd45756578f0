#include "codec/h264/nal_units.h"

#include "base/wire.h"

namespace pxc::h264 {
namespace {

std::vector<ByteView> unitsBehindStartCodes(ByteView sample) {
  std::vector<ByteView> units;
  const auto codeFrom = [&](ByteView::iterator from) {
    return std::search(from, sample.end(), kStartCode.begin(), kStartCode.end());
  };
  for (auto code = codeFrom(sample.begin()); code != sample.end();) {
    const auto start = code + kStartCode.size();
    code = codeFrom(start);
    ByteView unit(start, code);
    while (!unit.empty() && unit.back() == 0) unit = unit.first(unit.size() - 1);
    if (!unit.empty()) units.push_back(unit);
  }
  return units;
}

std::vector<ByteView> unitsBehindLengths(ByteView sample, uint32_t lengthSize) {
  WireReader reader(sample, PXC_ERROR_FORMAT, "an H.264 unit runs past the end of its sample");
  std::vector<ByteView> units;
  // Some muxers pad a sample.
  while (reader.rest().size() >= lengthSize) {
    const ByteView unit = reader.bytes(readBigEndian(reader.bytes(lengthSize)));
    if (!unit.empty()) units.push_back(unit);
  }
  return units;
}

}  // namespace

std::vector<ByteView> unitsIn(ByteView sample, uint32_t lengthSize) {
  std::vector<ByteView> units =
      lengthSize == 0 ? unitsBehindStartCodes(sample) : unitsBehindLengths(sample, lengthSize);
  if (units.size() > H264Layout::kMaxUnits)
    fail(PXC_ERROR_LIMIT, "a picture has more than {} H.264 units", H264Layout::kMaxUnits);
  return units;
}

void appendUnit(Bytes& sample, ByteView unit, uint32_t lengthSize) {
  if (unit.size() >> 8 * lengthSize != 0)
    fail(PXC_ERROR_FORMAT, "an H.264 unit is too long for its length field");
  appendBigEndian(sample, unit.size(), lengthSize);
  append(sample, unit);
}

Config Config::parse(ByteView bytes) {
  Config config{.lengthSize = 0};
  const auto keep = [&](ByteView unit) {
    if (!unit.empty() && isParameterSet(unit)) config.parameterSets.emplace_back(unit.begin(), unit.end());
  };
  if (bytes.empty() || bytes[0] != 1) {
    std::ranges::for_each(unitsIn(bytes, 0), keep);
    return config;
  }
  WireReader reader(bytes, PXC_ERROR_FORMAT, "the H.264 track's set-up is malformed");
  config.lengthSize = (reader.bytes(5).back() & 3U) + 1;
  for (const uint32_t countMask : {31, 255}) {
    for (uint32_t left = reader.number<uint8_t>() & countMask; left > 0; --left)
      keep(reader.counted<uint16_t>());
  }
  return config;
}

Bytes Config::serialise() const {
  Bytes record = {1, 0, 0, 0, static_cast<uint8_t>(0xfc | (lengthSize - 1))};
  for (const auto& [type, most] : {std::pair{kSpsUnit, 31}, std::pair{kPpsUnit, 255}}) {
    const size_t countAt = record.size();
    record.push_back(static_cast<uint8_t>(~most));
    for (const Bytes& unit : parameterSets) {
      if (typeOf(unit) != type) continue;
      if (record[countAt] == 0xff) fail(PXC_ERROR_LIMIT, "the H.264 track has too many parameter sets");
      ++record[countAt];
      appendCounted<uint16_t>(record, unit);
      if (type == kSpsUnit && unit.size() >= 4) std::copy_n(&unit[1], 3, &record[1]);
    }
  }
  // The High profile's record goes on to say 4:2:0, 8 bits and no extensions.
  if (record[1] == static_cast<uint8_t>(Profile::High)) append(record, Bytes{0xfd, 0xf8, 0xf8, 0});
  return record;
}

}  // namespace pxc::h264
