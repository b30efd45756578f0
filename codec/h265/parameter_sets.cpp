#include "codec/h265/parameter_sets.h"

#include "codec/h265/header_reader.h"
#include "codec/h265/set_reader.h"

namespace pxc::h265 {
namespace {

Vps parseVps(ByteView nalUnit) {
  SetReader reader(nalUnit);
  Vps vps{{nalUnit.begin(), nalUnit.end()}, reader.readSmallBits(4)};
  reader.readBits(12);
  // vps_reserved_0xffff_16bits tells a VPS from noise.
  reader.require(reader.readBits(16) == 0xffff);
  reader.check();
  return vps;
}

SliceParams sliceParamsOf(const Sps& sps, const Pps& pps) {
  SliceParams params{.known = 1,
                     .output_flag_present_flag = pps.output_flag_present_flag ? 1U : 0U,
                     .num_extra_slice_header_bits = pps.num_extra_slice_header_bits,
                     .log2MaxPicOrderCntLsb = sps.log2MaxPicOrderCntLsb(),
                     .long_term_ref_pics_present_flag = sps.long_term_ref_pics_present_flag ? 1U : 0U,
                     .num_long_term_ref_pics_sps = static_cast<uint32_t>(sps.longTermCandidates.size()),
                     .num_short_term_ref_pic_sets = static_cast<uint32_t>(sps.shortTermSets.size())};
  for (size_t i = 0; i < sps.shortTermSets.size(); ++i)
    params.numDeltaPocs[i] = static_cast<uint32_t>(sps.shortTermSets[i].size());
  return params;
}

}  // namespace

bool ParameterSets::replace(ByteView nalUnit) {
  if (nalTypeOf(nalUnit) == kNalVps)
    return videoSets_.replace(parseVps(nalUnit), &Vps::vps_video_parameter_set_id);
  if (nalTypeOf(nalUnit) == kNalSps)
    return sequenceSets_.replace(parseSps(nalUnit), &Sps::sps_seq_parameter_set_id);
  return pictureSets_.replace(parsePps(nalUnit), &Pps::pps_pic_parameter_set_id);
}

bool ParameterSets::add(ByteView nalUnit) {
  if (!replace(nalUnit)) return false;
  for (const auto& [id, pps] : pictureSets_) {
    const bool isUsable =
        sequenceSets_.contains(pps->pps_seq_parameter_set_id) && fitsSps(*pps, *spsOf(*pps));
    params_[id] = isUsable ? sliceParamsOf(*spsOf(*pps), *pps) : SliceParams{};
  }
  return true;
}

std::vector<Bytes> ParameterSets::nalUnits() const {
  std::vector<Bytes> all;
  videoSets_.appendNalUnitsTo(all);
  sequenceSets_.appendNalUnitsTo(all);
  pictureSets_.appendNalUnitsTo(all);
  return all;
}

SliceHeader ParameterSets::readHeader(ByteView nalUnit) const {
  HeaderReader reader(NalReader(nalUnit), params_);
  reader.readSliceHeader(static_cast<uint>(nalUnit.size()));
  return reader.header;
}

}  // namespace pxc::h265
