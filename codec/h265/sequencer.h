// Follows an H.265 stream through its slice headers, and says how each picture is to be decoded.
#pragma once

#include "codec/h265/dpb.h"
#include "codec/h265/sample_headers.h"
#include "codec/nal_codec.h"

namespace pxc::h265 {

struct SequencedPicture {
  CodedPicture coded;
  // The picture begins a coded video sequence, so every earlier picture is output before it.
  bool resetsPicOrder = false;
  // The picture is a RASL picture of the one at which decoding began. It is neither decoded nor output.
  bool lacksReferences = false;
  bool isOutput = false;
  bool followsLoss = false;

  FollowedPicture followed() const {
    return {.format = coded.sps->format,
            .isIdr = coded.isIdr,
            .canBeginDecoding = coded.isIrap,
            .followsLoss = followsLoss,
            .resetsPicOrder = resetsPicOrder,
            .picOrderCnt = coded.asReference.picOrderCnt,
            .maxReorderCount = coded.sps->highestOrdering().max_num_reorder_pics};
  }
};

class Sequencer {
 public:
  // Returns false if `next` would return nothing, whatever the first slice's header says.
  bool needsHeaderOf(const SampleHeaders& sample) const {
    return sample.header() && (sample.isIrap() || (sps_ && !sample.followsEnd()));
  }
  // Call it for every sample. Returns nothing for one with no slices, and until an IRAP picture has come.
  // Throws PXC_ERROR_FORMAT or PXC_ERROR_UNSUPPORTED.
  std::optional<SequencedPicture> next(const SampleHeaders& sample);

 private:
  std::optional<SequencedPicture> pictureOf(const SampleHeaders& sample);
  int32_t picOrderCntOf(const Sps& sps, const SliceHeader& header) const;

  std::shared_ptr<const Sps> sps_;  // null between coded video sequences
  Dpb dpb_;
  int32_t prevTid0PicOrderCnt_ = 0;
  bool skipsRasl_ = false;  // the latest IRAP picture's NoRaslOutputFlag
};

}  // namespace pxc::h265
