#include "codec/h265/sequencer.h"

#include <tuple>

#include "codec/h265/nal_units.h"

namespace pxc::h265 {
namespace {

auto shapeOf(const Sps& sps) {
  return std::tuple(sps.format.codedSize, sps.format.sampling, sps.slotCount(), sps.log2MaxPicOrderCntLsb(),
                    sps.ctbLog2Size());
}

// Leading pictures and sub-layer non-reference pictures can be dropped, so no count depends on theirs
// (8.3.1).
bool anchorsPicOrder(const SliceHeader& header) {
  const uint32_t type = header.nal_unit_type;
  return header.temporalId == 0 && (type >= kNalBlaWLp || (type < kNalRadlN && type % 2 == 1));
}

}  // namespace

int32_t Sequencer::picOrderCntOf(const Sps& sps, const SliceHeader& header) const {
  const int64_t range = int64_t{1} << sps.log2MaxPicOrderCntLsb();
  const int64_t change = header.slice_pic_order_cnt_lsb - (prevTid0PicOrderCnt_ & (range - 1));
  return static_cast<int32_t>(prevTid0PicOrderCnt_ + change +
                              (change <= -range / 2 ? range
                               : change > range / 2 ? -range
                                                    : 0));
}

std::optional<SequencedPicture> Sequencer::pictureOf(const SampleHeaders& sample) {
  const auto [sps, pps] = sample.setsInUse();
  const SliceHeader& header = *sample.header();
  const uint32_t type = header.nal_unit_type;
  if (sps_ && shapeOf(*sps) != shapeOf(*sps_)) sps_.reset();
  if (!sps_ && !sample.isIrap()) return std::nullopt;
  const bool begins = !sps_ || (sample.isIrap() && type != kNalCra);
  const int32_t picOrderCnt =
      begins ? static_cast<int32_t>(header.slice_pic_order_cnt_lsb) : picOrderCntOf(*sps, header);
  const std::vector<SetEntry> set = referenceSetOf(*sps, header, picOrderCnt);

  const CodedShortTermSet& own = header.shortTermSet;
  SequencedPicture picture{
      .coded = {.sps = sps,
                .pps = pps,
                .isIrap = sample.isIrap(),
                .isIdr = type == kNalIdrWRadl || type == kNalIdrNLp,
                .short_term_ref_pic_set_sps_flag = header.short_term_ref_pic_set_sps_flag != 0,
                .headerSize = header.size,
                .shortTermSetBits = header.shortTermSetBits,
                .numDeltaPocsOfRefRpsIdx =
                    own.deltaRps != 0 ? static_cast<uint32_t>(sps->shortTermSets.at(own.refRpsIdx).size())
                                      : 0,
                .asReference = {.picOrderCnt = picOrderCnt}},
      .resetsPicOrder = begins,
      .lacksReferences = skipsRasl_ && (type == kNalRaslN || type == kNalRaslR)};
  if (picture.lacksReferences) return picture;

  if (begins) dpb_ = {};
  picture.followsLoss = dpb_.add(picture.coded, set);
  picture.isOutput = header.pic_output_flag != 0;
  sps_ = sps;
  if (sample.isIrap()) skipsRasl_ = begins;
  if (begins || anchorsPicOrder(header)) prevTid0PicOrderCnt_ = picOrderCnt;
  return picture;
}

std::optional<SequencedPicture> Sequencer::next(const SampleHeaders& sample) {
  if (sample.followsEnd()) sps_.reset();
  std::optional<SequencedPicture> picture = needsHeaderOf(sample) ? pictureOf(sample) : std::nullopt;
  if (sample.endsSequence()) sps_.reset();
  return picture;
}

}  // namespace pxc::h265
