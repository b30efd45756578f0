// Follows an H.264 stream through its slice headers, and says how each picture is to be decoded.
#pragma once

#include "codec/h264/dpb.h"
#include "codec/h264/pic_order_count.h"
#include "codec/h264/sample_headers.h"

namespace pxc::h264 {

struct SequencedPicture {
  CodedPicture coded;
  // Everything decoded before it is shown before it.
  bool startsAfresh;
  // It leans on pictures from before the place where decoding began, so it comes out wrong.
  bool lacksReferences;
  // A reference picture just before it is lost. Unless it starts afresh, another stands in for that.
  bool followsLoss;

  int32_t place() const { return placeOf(coded.itself.order); }
};

class Sequencer {
 public:
  // Takes a sample that has slices. Gives nothing until an intra picture has come. Throws PXC_ERROR_FORMAT or
  // PXC_ERROR_UNSUPPORTED.
  std::optional<SequencedPicture> next(const SampleHeaders& sample);

 private:
  bool followsOn(const Sps& sps, const SliceHeader& header) const;
  uint32_t missingBefore(const SliceHeader& header) const;
  void fillGapBefore(const SliceHeader& header);

  std::shared_ptr<const Sps> sps_;
  OrderCounter orders_;
  ReferenceStore store_;
  uint32_t referenceNumber_ = 0;  // the frame number of the latest
  // Of an intra picture that began the decoding and is not an IDR one, until a later picture has come.
  std::optional<int32_t> openStart_;
};

}  // namespace pxc::h264
