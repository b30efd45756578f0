// The interfaces through which a device parses and decodes H.264 that the host cannot read.
#pragma once

#include "codec/cenc/sample_loader.h"
#include "codec/h264/syntax.h"
#include "codec/video_decoder.h"

namespace pxc::h264 {

// Works on slices that a SampleLoader has loaded.
class SliceParser : public NonCopyable {
 public:
  // Nothing but these fields comes back to the host.
  virtual std::vector<SliceHeader> readHeaders(Memory loaded, std::span<const ByteRange> slices,
                                               std::span<const SliceRules> rules) = 0;
  // Checks the syntax of an I slice. Nothing but the verdict comes back to the host.
  virtual bool isWellFormed(Memory loaded, ByteRange slice, std::span<const SliceRules> rules,
                            SliceDataRules dataRules, std::span<const uint32_t> entropyTables) = 0;
};

class Decoder : public VideoDecoder {
 public:
  // Throws PXC_ERROR_UNSUPPORTED.
  virtual void checkDecodes(const Sps& sps) const = 0;
  // The offsets are those of the start codes.
  virtual void start(const CodedPicture& picture, std::span<const uint32_t> sliceOffsets, Memory planes) = 0;
};

}  // namespace pxc::h264
