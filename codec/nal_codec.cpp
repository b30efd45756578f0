#include "codec/nal_codec.h"

#include "base/wire.h"
#include "codec/h264/follower.h"
#include "codec/h265/follower.h"

namespace pxc {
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
  WireReader reader(sample, PXC_ERROR_FORMAT, "a NAL unit runs past the end of its sample");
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
  if (nalUnits.size() > kMaxNalUnits)
    fail(PXC_ERROR_LIMIT, "a picture has more than {} NAL units", kMaxNalUnits);
  return nalUnits;
}

void appendNalUnit(Bytes& sample, ByteView nalUnit, uint32_t lengthSize) {
  if (nalUnit.size() >> 8 * lengthSize != 0)
    fail(PXC_ERROR_FORMAT, "a NAL unit is too long for its length field");
  appendBigEndian(sample, nalUnit.size(), lengthSize);
  append(sample, nalUnit);
}

std::span<const NalCodec* const> nalCodecs() {
  static constexpr std::array kCodecs = {&h264::kCodec, &h265::kCodec};
  return kCodecs;
}

const NalCodec* findNalCodec(std::string_view name) {
  const auto found = std::ranges::find(nalCodecs(), name, &NalCodec::name);
  return found != nalCodecs().end() ? *found : nullptr;
}

}  // namespace pxc
