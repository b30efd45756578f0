// What a device can decode. A backend that has these shaders implements this beside Backend.
#pragma once

#include "engine/backend.h"

namespace pxc {

class DesktopDecoder;
class PictureDecoder;
class SampleLoader;
namespace h264 {
class SliceParser;
}
namespace h265 {
class SliceParser;
}

class DecoderFactory {
 public:
  // Returns null if the backend has only ciphers.
  static DecoderFactory* find(Backend& backend) { return dynamic_cast<DecoderFactory*>(&backend); }

  // Throws PXC_ERROR_UNSUPPORTED, naming what was to be decoded, if the backend has only ciphers.
  static DecoderFactory& of(Backend& backend, const char* content) {
    if (DecoderFactory* factory = find(backend)) return *factory;
    fail(PXC_ERROR_UNSUPPORTED, "the {} backend cannot decode {}; use a Vulkan engine",
         backend.device().backend, content);
  }

  virtual std::unique_ptr<PictureDecoder> createPictureDecoder() = 0;
  virtual std::unique_ptr<DesktopDecoder> createDesktopDecoder(uint32_t maxInFlight) = 0;
  virtual std::unique_ptr<SampleLoader> createSampleLoader() = 0;
  virtual std::unique_ptr<h264::SliceParser> createH264SliceParser() = 0;
  virtual std::unique_ptr<h265::SliceParser> createH265SliceParser() = 0;

 protected:
  ~DecoderFactory() = default;
};

}  // namespace pxc
