#include "codec/h264/parameter_sets.h"

#include "codec/h264/nal_units.h"
#include "codec/nal_reader.h"

namespace pxc::h264 {
namespace {

struct HeaderReader : NalReader {
  std::span<const SliceParams> sliceParams;
  SliceHeader header{};
#include "codec/h264/kernels/slice_header.inc"
};

SliceParams sliceParamsOf(const Sps& sps, const Pps& pps) {
  const auto flag = [](bool value) { return value ? 1U : 0U; };
  const bool hasDeltaPicOrderCnt = sps.pic_order_cnt_type == 1 && !sps.delta_pic_order_always_zero_flag;
  return {.known = 1,
          .picSizeInMbs = sps.sizeInMbs.width * sps.sizeInMbs.height,
          .log2MaxFrameNum = sps.log2MaxFrameNum,
          .pic_order_cnt_type = sps.pic_order_cnt_type,
          .log2MaxPicOrderCntLsb = sps.log2MaxPicOrderCntLsb,
          .hasDeltaPicOrderCnt = flag(hasDeltaPicOrderCnt),
          .hasDeltaPicOrderCntBottom = flag(pps.bottom_field_pic_order_in_frame_present_flag &&
                                            (sps.pic_order_cnt_type == 0 || hasDeltaPicOrderCnt)),
          .redundant_pic_cnt_present_flag = flag(pps.redundant_pic_cnt_present_flag),
          .weighted_pred_flag = flag(pps.weighted_pred_flag),
          .hasExplicitBipredWeights = flag(pps.weighted_bipred_idc == 1),
          .numRefIdxDefaultActive = {pps.numRefIdxDefaultActive[0], pps.numRefIdxDefaultActive[1]}};
}

}  // namespace

bool ParameterSets::add(ByteView nalUnit) {
  const bool changed = nalTypeOf(nalUnit) == kNalSps
                           ? sequenceSets_.replace(parseSps(nalUnit), &Sps::seq_parameter_set_id)
                           : pictureSets_.replace(parsePps(nalUnit), &Pps::pic_parameter_set_id);
  if (changed) updateSliceParams();
  return changed;
}

void ParameterSets::updateSliceParams() {
  for (const auto& [id, pps] : pictureSets_)
    params_[id] =
        sequenceSets_.contains(pps->seq_parameter_set_id) ? sliceParamsOf(*spsOf(*pps), *pps) : SliceParams{};
}

std::vector<Bytes> ParameterSets::nalUnits() const {
  std::vector<Bytes> all;
  sequenceSets_.appendNalUnitsTo(all);
  pictureSets_.appendNalUnitsTo(all);
  return all;
}

SliceHeader ParameterSets::readHeader(ByteView nalUnit) const {
  HeaderReader reader{NalReader(nalUnit), params_};
  reader.readSliceHeader(static_cast<uint>(nalUnit.size()));
  return reader.header;
}

}  // namespace pxc::h264
