// The interfaces through which a device parses and decodes H.265 that the host cannot read.
#pragma once

#include "codec/cenc/sample_loader.h"
#include "codec/h265/syntax.h"
#include "codec/video_decoder.h"

namespace pxc::h265 {

// Parses a slice that a SampleLoader has put in device memory.
class SliceParser : public NonCopyable {
 public:
  // Only the parsed header fields come back to the host.
  virtual SliceHeader readHeader(Memory loaded, ByteRange slice, std::span<const SliceParams> params) = 0;
  // Checks the syntax of an IRAP picture's first slice segment. Nothing but the verdict comes back to the
  // host.
  virtual bool isWellFormed(Memory loaded, ByteRange slice, std::span<const SliceParams> params,
                            const SliceDataParams& dataParams) = 0;
};

class Decoder : public VideoDecoder {
 public:
  std::unique_ptr<DecodePipeline> createPipeline(SampleDevice& device) final;
  // Throws PXC_ERROR_UNSUPPORTED if the decoder cannot decode streams with this SPS.
  virtual void checkDecodes(const Sps& sps) = 0;
  // A bitstream buffer serves pictures of one sampling. Call this before nextBitstream.
  virtual void expect(Sampling sampling) = 0;
  // Starts to decode a picture. `sliceOffsets` locate the slice segments' start codes in the bitstream
  // buffer.
  virtual void start(const CodedPicture& picture, std::span<const uint32_t> sliceOffsets, Memory planes) = 0;
};

}  // namespace pxc::h265
