// What every codec's hardware decoder has in common. Each codec adds the calls that take its syntax.
#pragma once

#include "codec/appearance.h"

namespace pxc {

class DecodePipeline;
class SampleDevice;

// Decodes pictures in order, while the next is being loaded.
class VideoDecoder : public NonCopyable {
 public:
  // This many pictures may have been started and not finished.
  static constexpr size_t kMaxRunning = 2;

  struct Bitstream {
    Memory memory;
    uint64_t size;  // the caller fills all of it, padding with zeros
  };

  // Returns a pipeline that feeds this decoder. The decoder and the device must outlive it.
  virtual std::unique_ptr<DecodePipeline> createPipeline(SampleDevice& device) = 0;
  virtual std::unique_ptr<Buffer> allocatePlanes(const PictureFormat& format) = 0;
  // Returns room for the next picture's slices, each behind a start code. It is wiped once they are decoded.
  virtual Bitstream nextBitstream(uint64_t size) = 0;
  // Waits for the earliest running picture's planes. Returns false if the decoder found it damaged.
  virtual bool finish() = 0;
  // Returns whether finish() reliably fails for a picture of noise.
  virtual bool reportsDamage() const { return false; }
};

// A decoded picture in device memory.
struct Planes {
  std::shared_ptr<const Buffer> buffer;
  PictureFormat format;
  Appearance appearance;

  // Returns how to display it, with no rectangles.
  Picture picture() const { return appearance.pictureOf(format); }
};

}  // namespace pxc
