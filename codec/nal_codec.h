// What is known, on the host, of each codec whose samples are NAL units and which a GPU can decode.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "codec/picture_format.h"

namespace pxc {

constexpr uint32_t kMaxNalUnits = 16384;
constexpr uint32_t kMaxParameterSetSize = 4 * kKiB;
constexpr std::array<uint8_t, 3> kStartCode = {0, 0, 1};

// Returns a sample's non-empty NAL units. Each has a length prefix, or a start code if `lengthSize` is 0.
std::vector<ByteView> nalUnitsIn(ByteView sample, uint32_t lengthSize);
void appendNalUnit(Bytes& sample, ByteView nalUnit, uint32_t lengthSize);

// A track's decoder configuration: a record of ISO/IEC 14496-15, or Annex B NAL units.
struct DecoderConfig {
  uint32_t lengthSize = 4;
  std::vector<Bytes> parameterSets{};
  std::vector<Bytes> seiUnits{};  // parsed, but never serialised
};

struct FollowedPicture {
  PictureFormat format;
  bool isIdr;
  bool canBeginDecoding;  // it is intra, though pictures after it may refer to earlier ones
  bool followsLoss;       // a reference picture is missing
  bool resetsPicOrder;    // every picture decoded before this one is output before it
  int32_t picOrderCnt;
  uint32_t maxReorderCount;
};

struct FollowedSample {
  // For each NAL unit, how many of its first bytes the host must read to decode the picture on a device. It
  // is nothing for a unit that the decoder is not given, and all of a parameter set.
  std::vector<std::optional<uint32_t>> clearSizes;
  bool changesParameterSets = false;
  // Empty if the sample has no slices, or if decoding has not begun and cannot begin here.
  std::optional<FollowedPicture> picture{};
};

// Follows a clear stream through its headers. Its calls throw PXC_ERROR_FORMAT for damage, after which it
// can go on, and PXC_ERROR_UNSUPPORTED, with the feature's name, for what no GPU decoder is given.
class StreamFollower : public NonCopyable {
 public:
  // Returns true if the parameter set is new, or differs from the one that had its id.
  virtual bool addParameterSet(ByteView nalUnit) = 0;
  // Returns the latest parameter set with each id, in the order in which a decoder needs them.
  virtual std::vector<Bytes> parameterSets() const = 0;
  // Returns nothing until there is a sequence parameter set.
  virtual std::optional<PictureFormat> firstFormat() const = 0;
  virtual FollowedSample follow(std::span<const ByteView> nalUnits) = 0;
  // Forgets the references, as after a seek, and keeps the parameter sets.
  virtual void restart() = 0;
};

struct NalCodec {
  std::string_view name;   // FFmpeg's
  std::string_view title;  // for messages
  // The coded sizes that the common video decoders all take.
  uint32_t minSide;
  uint32_t maxSide;
  uint32_t nalHeaderSize;
  // These three take a NAL unit's first byte, or more of it.
  bool (*isSlice)(ByteView nalUnit);
  bool (*isParameterSet)(ByteView nalUnit);
  bool (*isSei)(ByteView nalUnit);
  DecoderConfig (*parseConfig)(ByteView bytes);
  // Returns a record of ISO/IEC 14496-15.
  Bytes (*serialiseConfig)(const DecoderConfig& config);
  std::unique_ptr<StreamFollower> (*createFollower)();
};

std::span<const NalCodec* const> nalCodecs();
// Takes FFmpeg's name for a codec. Returns null unless a GPU can decode it.
const NalCodec* findNalCodec(std::string_view name);

}  // namespace pxc
