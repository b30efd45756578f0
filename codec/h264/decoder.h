// The interfaces through which a device parses and decodes H.264 that the host cannot read.
#pragma once

#include "codec/cenc/sample_loader.h"
#include "codec/h264/syntax.h"
#include "codec/video_decoder.h"

namespace pxc::h264 {

// Parses slices that a SampleLoader has put in device memory.
class SliceParser : public NonCopyable {
 public:
  // Only the parsed header fields come back to the host.
  virtual std::vector<SliceHeader> readHeaders(Memory loaded, std::span<const ByteRange> slices,
                                               std::span<const SliceParams> params) = 0;
  // Checks the syntax of an I slice. Nothing but the verdict comes back to the host.
  virtual bool isWellFormed(Memory loaded, ByteRange slice, std::span<const SliceParams> params,
                            SliceDataParams dataParams, std::span<const uint32_t> entropyTables) = 0;
};

class Decoder : public VideoDecoder {
 public:
  std::unique_ptr<DecodePipeline> createPipeline(SampleDevice& device) final;
  // Throws PXC_ERROR_UNSUPPORTED if the decoder cannot decode streams with this SPS.
  virtual void checkDecodes(const Sps& sps) const = 0;
  // Starts to decode a picture. `sliceOffsets` locate the slices' start codes in the bitstream buffer.
  virtual void start(const CodedPicture& picture, std::span<const uint32_t> sliceOffsets, Memory planes) = 0;
};

}  // namespace pxc::h264
