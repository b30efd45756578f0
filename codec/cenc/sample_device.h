// A backend's sample loader, for samples that stay on the device and for those that the host needs.
#pragma once

#include "codec/cenc/sample_loader.h"
#include "codec/decoder_factory.h"

namespace pxc {

// Device memory that grows to fit the largest sample.
class SampleBuffer {
 public:
  explicit SampleBuffer(Backend& backend) : backend_(backend) {}

  Memory atLeast(uint64_t size) {
    if (size_ < size) {
      buffer_ = backend_.allocate(roundUp(size, kMiB));
      size_ = roundUp(size, kMiB);
    }
    return buffer_->memory();
  }

 private:
  Backend& backend_;
  std::unique_ptr<Buffer> buffer_;
  uint64_t size_ = 0;
};

class SampleDevice : public NonCopyable {
 public:
  explicit SampleDevice(Backend& backend) : backend_(backend), loader_(decoders().createSampleLoader()) {}

  // Runs a known-answer test of CTR and CBC, and throws if either fails.
  void selfTest();

  Backend& backend() const { return backend_; }
  DecoderFactory& decoders() const { return DecoderFactory::of(backend_, "Common Encryption"); }
  SampleLoader& loader() const { return *loader_; }
  // Decrypts on the device, and copies the plaintext back to the host.
  Bytes decryptToHost(const SampleUpload& upload);

 private:
  Backend& backend_;
  std::unique_ptr<SampleLoader> loader_;
  SampleBuffer buffer_{backend_};
};

}  // namespace pxc
