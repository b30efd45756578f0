#include "codec/h265/nal_units.h"

#include "base/wire.h"
#include "codec/h265/parameter_sets.h"

namespace pxc::h265 {
namespace {

constexpr size_t kRecordHeaderSize = 22;

// Early muxers wrote version 0, so a record is whatever does not begin like a start code.
bool isRecord(ByteView bytes) { return bytes.size() > 3 && readBigEndian(bytes.first(3)) > 1; }

Bytes recordHeaderOf(const Sps& sps, uint32_t lengthSize) {
  Bytes header = {1};
  append(header, sps.generalProfileTierLevel);
  // These say that the segmentation and the parallelism are unknown, and that the chroma is 4:2:0.
  append(header, Bytes{0xf0, 0, 0xfc, 0xfd});
  const uint8_t depth = sps.format.sampling == kP010 ? 0xfa : 0xf8;
  const uint32_t layers =
      (sps.sps_max_sub_layers_minus1 + 1U) << 3 | (sps.sps_temporal_id_nesting_flag ? 4 : 0);
  append(header, Bytes{depth, depth, 0, 0, static_cast<uint8_t>(layers | (lengthSize - 1))});
  return header;
}

}  // namespace

DecoderConfig parseConfig(ByteView bytes) {
  DecoderConfig config{.lengthSize = 0};
  const auto keep = [&](ByteView nalUnit) {
    if (nalUnit.empty()) return;
    if (isParameterSet(nalUnit)) config.parameterSets.emplace_back(nalUnit.begin(), nalUnit.end());
    if (isSei(nalUnit)) config.seiUnits.emplace_back(nalUnit.begin(), nalUnit.end());
  };
  if (!isRecord(bytes)) {
    std::ranges::for_each(nalUnitsIn(bytes, 0), keep);
    return config;
  }
  WireReader reader(bytes, PXC_ERROR_FORMAT, "the H.265 track's decoder configuration is malformed");
  config.lengthSize = (reader.bytes(kRecordHeaderSize).back() & 3U) + 1;
  for (uint32_t arrays = reader.number<uint8_t>(); arrays > 0; --arrays) {
    reader.bytes(1);
    for (uint32_t left = reader.number<uint16_t>(); left > 0; --left) keep(reader.lengthPrefixed<uint16_t>());
  }
  return config;
}

// No array claims to be complete, since samples may have parameter sets too.
Bytes serialiseConfig(const DecoderConfig& config) {
  const auto sps = std::ranges::find(config.parameterSets, kNalSps, nalTypeOf);
  Bytes record =
      recordHeaderOf(sps != config.parameterSets.end() ? parseSps(*sps) : Sps{}, config.lengthSize);
  record.push_back(0);
  for (const uint32_t type : {kNalVps, kNalSps, kNalPps}) {
    const auto count = std::ranges::count(config.parameterSets, type, nalTypeOf);
    if (count == 0) continue;
    ++record[kRecordHeaderSize];
    appendBigEndian(record, type, 1);
    appendBigEndian(record, count, 2);
    for (const Bytes& nalUnit : config.parameterSets) {
      if (nalTypeOf(nalUnit) == type) appendLengthPrefixed<uint16_t>(record, nalUnit);
    }
  }
  return record;
}

}  // namespace pxc::h265
