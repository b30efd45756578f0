// A backend's sample loader, for samples that stay on the device and for those that the host needs.
#pragma once

#include "codec/cenc/sample_loader.h"
#include "codec/decoder_factory.h"

namespace pxc {

class SampleDevice : public NonCopyable {
 public:
  explicit SampleDevice(Backend& backend) : backend_(backend), loader_(decoders().createSampleLoader()) {}

  // Runs a known-answer test of both schemes, and throws if either fails.
  void selfTest();

  Backend& backend() const { return backend_; }
  DecoderFactory& decoders() const { return DecoderFactory::of(backend_, "Common Encryption"); }
  SampleLoader& loader() const { return *loader_; }
  // Decrypts on the device, and copies the plaintext back to the host.
  Bytes decryptToHost(const SampleUpload& upload);

 private:
  Backend& backend_;
  std::unique_ptr<SampleLoader> loader_;
  std::unique_ptr<Buffer> buffer_;
  uint64_t bufferSize_ = 0;
};

}  // namespace pxc
