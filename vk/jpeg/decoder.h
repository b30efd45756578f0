// Authenticates, decrypts and decodes a picture in one submission. Only ciphertext is uploaded, and only the
// report is read back.
#pragma once

#include "vk/cipher/ciphers.h"
#include "vk/jpeg/stages.h"
#include "vk/sealed_upload.h"

namespace pxc::vk {

class JpegDecoder : public PictureDecoder {
 public:
  JpegDecoder(const Device& device, Commands& commands, Ciphers& ciphers);

  Result decode(const SealedPayload& payload, const Picture& picture) override;
  bool isReadyFor(const Picture& picture) const override;
  // Returns null before the first picture. Throws if the device is lost.
  const Image* image() const {
    device_.checkNotLost();
    return image_.get();
  }

 private:
  bool imageFits(const Picture& picture) const { return image_ && image_->size() == picture.uprightSize(); }

  const Device& device_;
  Commands& commands_;
  Ciphers& ciphers_;
  JpegStages stages_;
  SealedUpload upload_;
  GrowingBuffer planes_;
  std::unique_ptr<Image> image_;
};

}  // namespace pxc::vk
