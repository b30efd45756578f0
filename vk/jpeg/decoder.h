// Authenticates, decrypts and decodes pictures in one submission. Only ciphertext is uploaded, and only the
// report is read back.
#pragma once

#include "vk/cipher/ciphers.h"
#include "vk/jpeg/stages.h"
#include "vk/sealed_upload.h"

namespace pxc::vk {

class JpegDecoder : public PictureDecoder {
 public:
  JpegDecoder(const Device& device, Commands& commands, Ciphers& ciphers);

  Result decode(std::span<const SealedPicture> pictures, size_t first) override;
  bool isReadyFor(const Picture& picture, size_t index) const override;
  // Returns a picture of the batch, or with no index the latest one, or null if there is none. Throws if the
  // device is lost.
  const Image* image(std::optional<size_t> index) const;

 private:
  // What one picture of a batch is decoded into.
  struct Target {
    bool imageFits(const Picture& picture) const { return image && image->size() == picture.uprightSize(); }

    std::unique_ptr<GrowingBuffer> planes;
    std::unique_ptr<Image> image;
  };

  // Returns an image that is to replace the target's, or null if that fits.
  std::unique_ptr<Image> makeRoom(size_t index, const Picture& picture);

  const Device& device_;
  Commands& commands_;
  Ciphers& ciphers_;
  JpegStages stages_;
  SealedUpload upload_;
  std::vector<Target> targets_;
  size_t batchSize_ = 0;
};

}  // namespace pxc::vk
