// Follows an H.264 stream through its slice headers, and says how each picture is to be decoded.
#pragma once

#include "codec/h264/dpb.h"
#include "codec/h264/pic_order_count.h"
#include "codec/h264/sample_headers.h"
#include "codec/nal_codec.h"

namespace pxc::h264 {

struct SequencedPicture {
  CodedPicture coded;
  // Every picture decoded before this one is output before it.
  bool resetsPicOrder;
  // The picture refers to pictures from before the point where decoding began, so it decodes wrongly.
  bool lacksReferences;
  // A reference picture just before this one was lost. Unless `resetsPicOrder` is set, another stands in for
  // it.
  bool followsLoss;

  int32_t picOrderCnt() const { return picOrderCntOf(coded.asReference.fieldOrderCnts); }
  FollowedPicture followed() const {
    return {.format = coded.sps->format(),
            .isIdr = coded.isIdr,
            .canBeginDecoding = coded.isIntra && coded.isReference,
            .followsLoss = followsLoss,
            .resetsPicOrder = resetsPicOrder,
            .picOrderCnt = picOrderCnt(),
            .maxReorderCount = coded.sps->max_num_reorder_frames};
  }
};

class Sequencer {
 public:
  // The sample must have slices. Returns nothing until an intra picture has come. Throws PXC_ERROR_FORMAT or
  // PXC_ERROR_UNSUPPORTED.
  std::optional<SequencedPicture> next(const SampleHeaders& sample);

 private:
  bool continuesSequence(const Sps& sps, const SliceHeader& header) const;
  uint32_t missingBefore(const SliceHeader& header) const;
  void fillGapBefore(const SliceHeader& header);

  std::shared_ptr<const Sps> sps_;
  PicOrderCounter picOrderCounter_;
  Dpb dpb_;
  uint32_t prevRefFrameNum_ = 0;
  // The order count of a non-IDR picture at which decoding began, until a later picture in output order has
  // come.
  std::optional<int32_t> openGopStart_;
};

}  // namespace pxc::h264
