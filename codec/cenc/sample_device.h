// A backend's sample loader, for samples that stay on the device and for those that the host needs.
#pragma once

#include "codec/video_decoder.h"

namespace pxc::media {

class SampleDevice : public Pinned {
 public:
  explicit SampleDevice(Backend& backend) : backend_(backend), loader_(backend.createSampleLoader()) {}

  // Throws unless both schemes give a known answer.
  void selfTest();

  Backend& backend() const { return backend_; }
  SampleLoader& loader() const { return *loader_; }
  // Decrypts it, and brings it back to the host.
  Bytes reveal(const Assembly& assembly);

 private:
  Backend& backend_;
  std::unique_ptr<SampleLoader> loader_;
  std::unique_ptr<Buffer> buffer_;
  uint64_t bufferSize_ = 0;
};

}  // namespace pxc::media
