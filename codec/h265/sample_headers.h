// Gathers what one sample's headers say, and stores the in-band parameter sets among them.
#pragma once

#include "codec/h265/parameter_sets.h"

namespace pxc::h265 {

class SampleHeaders {
 public:
  explicit SampleHeaders(ParameterSets& sets) : sets_(sets) {}

  // Takes each NAL unit in turn; for a slice, only its clear prefix. Returns true if a parameter set changed.
  bool add(ByteView nalUnit);
  // Substitutes a header that a device has parsed because it was encrypted.
  void replaceHeader(const SliceHeader& header) { header_ = header; }

  // Returns the first slice's header, or nothing if there is no slice.
  const std::optional<SliceHeader>& header() const { return header_; }
  bool isIrap() const { return isIrap_; }
  // These say whether an end of sequence comes before the picture, or after it.
  bool followsEnd() const { return followsEnd_; }
  bool endsSequence() const { return endsSequence_; }

  // Returns the picture's SPS and PPS. Throws PXC_ERROR_FORMAT unless the headers are those of one picture.
  std::pair<std::shared_ptr<const Sps>, std::shared_ptr<const Pps>> setsInUse() const;

 private:
  void addSlice(ByteView nalUnit);

  ParameterSets& sets_;
  std::optional<SliceHeader> header_;
  uint32_t nalType_ = 0;
  bool isIrap_ = false;
  bool mixesPictures_ = false;
  bool followsEnd_ = false;
  bool endsSequence_ = false;
  std::vector<Bytes> lateSets_;
};

}  // namespace pxc::h265
