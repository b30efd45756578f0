// Parses the SPS, its VUI (annex E), and the PPS.
#include "codec/colour_tags.h"
#include "codec/h264/nal_reader.h"
#include "codec/h264/nal_units.h"
#include "codec/h264/parameter_sets.h"

namespace pxc::h264 {
namespace {

constexpr uint32_t kAnyUnsigned = UINT32_MAX;
constexpr uint32_t kAnySigned = INT32_MAX;
constexpr uint32_t kExplicitAspect = 255;

// Table E-1: the sample aspect ratios from aspect_ratio_idc 1.
constexpr std::array<Size, 16> kAspects = {{{1, 1},
                                            {12, 11},
                                            {10, 11},
                                            {16, 11},
                                            {40, 33},
                                            {24, 11},
                                            {20, 11},
                                            {32, 11},
                                            {80, 33},
                                            {18, 11},
                                            {15, 11},
                                            {64, 33},
                                            {160, 99},
                                            {4, 3},
                                            {3, 2},
                                            {2, 1}}};

// Table A-1: each MaxDpbMbs, after the highest level_idc that has it.
constexpr std::array<std::pair<uint32_t, uint32_t>, 12> kBufferSizes = {{{10, 396},
                                                                         {11, 900},
                                                                         {20, 2376},
                                                                         {21, 4752},
                                                                         {30, 8100},
                                                                         {31, 18000},
                                                                         {32, 20480},
                                                                         {41, 32768},
                                                                         {42, 34816},
                                                                         {50, 110400},
                                                                         {52, 184320},
                                                                         {255, 696320}}};

UnitReader readerOf(ByteView unit) {
  UnitReader reader(unit);
  reader.require(unit.size() <= kMaxParameterSetSize && !reader.readFlag());
  reader.readBits(7);
  return reader;
}

void checkRead(UnitReader& reader) {
  if (!reader.isReadingWell()) fail(PXC_ERROR_FORMAT, "an H.264 parameter set is malformed");
}

void refuseIf(bool condition, UnitReader& reader, std::string_view what) {
  checkRead(reader);
  if (!condition) return;
  fail(PXC_ERROR_UNSUPPORTED,
       "the video {}, and pixelcrypt takes only progressive 8-bit 4:2:0 H.264 in the Baseline, Main and High "
       "profiles",
       what);
}

ScalingLists readScalingLists(UnitReader& reader, uint32_t count) {
  ScalingLists scaling;
  for (uint32_t list = 0; list < count; ++list) {
    if (!reader.readFlag()) continue;
    const auto bit = static_cast<uint16_t>(1 << list);
    scaling.present |= bit;
    uint8_t last = 8;
    uint8_t next = 8;
    for (size_t i = 0; i < (list < 6 ? 16 : 64); ++i) {
      if (next != 0) next = static_cast<uint8_t>(last + reader.readSigned(128));
      if (next == 0 && i == 0) scaling.useDefault |= bit;
      last = scaling.lists[list][i] = next != 0 ? next : last;
    }
  }
  return scaling;
}

void readProfile(UnitReader& reader, Sps& sps) {
  const uint32_t profile = reader.readBits(8);
  sps.profile = static_cast<Profile>(profile);
  sps.constraints = reader.readBits(8);
  sps.level = reader.readBits(8);
  sps.id = reader.readUnsigned(31);
  if (sps.profile == Profile::Baseline || sps.profile == Profile::Main) return;
  refuseIf(profile == 88, reader, "has the Extended profile");

  const uint32_t chroma = reader.readUnsigned(3);
  refuseIf(chroma != 1, reader, std::array{"is monochrome", "", "is 4:2:2", "is 4:4:4"}.at(chroma));
  const uint32_t extraBits = std::max(reader.readUnsigned(6), reader.readUnsigned(6));
  refuseIf(extraBits != 0, reader, fmt::format("has {} bits a sample", 8 + extraBits));
  refuseIf(reader.readFlag(), reader, "is lossless");
  refuseIf(sps.profile != Profile::High, reader, fmt::format("has profile {}", profile));
  if (reader.readFlag()) sps.scaling = readScalingLists(reader, 8);
}

void readOrderRules(UnitReader& reader, Sps& sps) {
  sps.orderType = reader.readUnsigned(2);
  if (sps.orderType == 0) sps.orderBits = reader.readUnsigned(12) + 4;
  if (sps.orderType != 1) return;
  sps.orderDeltaIsZero = reader.readFlag();
  sps.nonReferenceOffset = reader.readSigned(kAnySigned);
  sps.bottomFieldOffset = reader.readSigned(kAnySigned);
  sps.referenceOffsets.resize(reader.readUnsigned(255));
  for (int32_t& offset : sps.referenceOffsets) offset = reader.readSigned(kAnySigned);
}

void readCropping(UnitReader& reader, Sps& sps) {
  std::array<uint32_t, 4> edges{};
  if (reader.readFlag()) {
    for (uint32_t& edge : edges) edge = 2 * reader.readUnsigned(kMaxPictureSide);
  }
  const auto [left, right, top, bottom] = edges;
  const Size coded = sps.codedSize();
  reader.require(left + right < coded.width && top + bottom < coded.height);
  sps.cropOrigin = {left, top};
  sps.croppedSize = {coded.width - left - right, coded.height - top - bottom};
}

void readAppearance(UnitReader& reader, Sps& sps) {
  const uint32_t aspect = reader.readFlag() ? reader.readBits(8) : 0;
  if (aspect >= 1 && aspect <= kAspects.size()) sps.pixelAspect = kAspects.at(aspect - 1);
  if (aspect == kExplicitAspect) {
    const Size given = {reader.readBits(16), reader.readBits(16)};
    if (given.width > 0 && given.height > 0) sps.pixelAspect = given;
  }
  if (reader.readFlag()) reader.readFlag();  // overscan
  if (!reader.readFlag()) return;
  sps.colour.range = (reader.readBits(4) & 1) != 0 ? ColourTags::Range::Full : ColourTags::Range::Limited;
  if (!reader.readFlag()) return;
  for (uint8_t* field : {&sps.colour.primaries, &sps.colour.transfer, &sps.colour.matrix})
    *field = static_cast<uint8_t>(reader.readBits(8));
}

// Returns whether hrd_parameters were present.
bool skipBufferModel(UnitReader& reader) {
  if (!reader.readFlag()) return false;
  uint32_t left = reader.readUnsigned(31) + 1;
  for (reader.readBits(8); left > 0; --left) {
    reader.readUnsigned(kAnyUnsigned);
    reader.readUnsigned(kAnyUnsigned);
    reader.readFlag();
  }
  reader.readBits(20);
  return true;
}

// Encoders get the VUI wrong, and decoding does not need it, so an error in it is ignored.
void readUsability(UnitReader reader, Sps& sps) {
  readAppearance(reader, sps);
  if (reader.readFlag()) {  // chroma_loc_info_present_flag
    reader.readUnsigned(5);
    reader.readUnsigned(5);
  }
  if (reader.readFlag()) {  // timing_info_present_flag
    for (const uint32_t bits : {32, 32, 1}) reader.readBits(bits);
  }
  const bool hasFirstModel = skipBufferModel(reader);
  if (skipBufferModel(reader) || hasFirstModel) reader.readFlag();
  reader.readFlag();
  if (!reader.readFlag()) return;
  reader.readFlag();
  for (int limit = 0; limit < 4; ++limit) reader.readUnsigned(kAnyUnsigned);
  const uint32_t depth = reader.readUnsigned(kMaxReferences);
  if (reader.isReadingWell()) sps.reorderDepth = depth;
}

uint32_t deepestReordering(const Sps& sps) {
  if (sps.orderType == 2) return 0;
  const auto* level =
      std::ranges::find_if(kBufferSizes, [&](const auto& row) { return sps.level <= row.first; });
  return std::clamp(level->second / (sps.macroblocks.width * sps.macroblocks.height), sps.referenceCount,
                    kMaxReferences);
}

}  // namespace

Sps parseSps(ByteView unit) {
  UnitReader reader = readerOf(unit);
  Sps sps{.unit = {unit.begin(), unit.end()}};
  readProfile(reader, sps);
  sps.frameNumberBits = reader.readUnsigned(12) + 4;
  readOrderRules(reader, sps);
  sps.referenceCount = reader.readUnsigned(kMaxReferences);
  sps.allowsGaps = reader.readFlag();
  sps.macroblocks = {reader.readUnsigned(UINT16_MAX) + 1, reader.readUnsigned(UINT16_MAX) + 1};
  refuseIf(!reader.readFlag(), reader, "is interlaced");
  checkPictureSize(sps.codedSize());
  sps.infersDirect8x8 = reader.readFlag();
  readCropping(reader, sps);
  sps.reorderDepth = deepestReordering(sps);
  if (reader.readFlag()) readUsability(reader, sps);
  checkRead(reader);
  return sps;
}

Pps parsePps(ByteView unit) {
  UnitReader reader = readerOf(unit);
  Pps pps{.unit = {unit.begin(), unit.end()}};
  pps.id = reader.readUnsigned(kPpsCount - 1);
  pps.spsId = reader.readUnsigned(31);
  pps.usesCabac = reader.readFlag();
  pps.hasBottomOrder = reader.readFlag();
  refuseIf(reader.readUnsigned(7) != 0, reader, "has slice groups, which Vulkan's decoders lack");
  for (uint32_t& count : pps.referenceCounts) count = reader.readUnsigned(31) + 1;
  pps.weighsP = reader.readFlag();
  pps.weightingOfB = reader.readBits(2);
  reader.require(pps.weightingOfB < 3);
  pps.quantiserOffset = reader.readSigned(26);
  pps.switchingQuantiserOffset = reader.readSigned(26);
  pps.chromaQuantiserOffsets.fill(reader.readSigned(12));
  pps.controlsDeblocking = reader.readFlag();
  pps.constrainsIntra = reader.readFlag();
  pps.hasRedundantCount = reader.readFlag();
  checkRead(reader);
  if (reader.hasMoreFields()) {
    pps.transforms8x8 = reader.readFlag();
    if (reader.readFlag()) pps.scaling = readScalingLists(reader, pps.transforms8x8 ? 8 : 6);
    pps.chromaQuantiserOffsets[1] = reader.readSigned(12);
    checkRead(reader);
  }
  return pps;
}

}  // namespace pxc::h264
