#include "codec/h264/nal_units.h"

#include "base/wire.h"

namespace pxc::h264 {

DecoderConfig parseConfig(ByteView bytes) {
  DecoderConfig config{.lengthSize = 0};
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

Bytes serialiseConfig(const DecoderConfig& config) {
  Bytes record = {1, 0, 0, 0, static_cast<uint8_t>(0xfc | (config.lengthSize - 1))};
  for (const auto& [type, maxCount] : {std::pair{kNalSps, 31}, std::pair{kNalPps, 255}}) {
    const size_t countAt = record.size();
    record.push_back(static_cast<uint8_t>(~maxCount));
    for (const Bytes& nalUnit : config.parameterSets) {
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
