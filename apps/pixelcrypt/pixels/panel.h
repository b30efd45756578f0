// One variant's half of the demonstration: its areas, and the picture that it decrypts.
#pragma once

#include "api/owners.h"
#include "apps/pixelcrypt/pixels/canvas.h"
#include "gl/rounds.h"

namespace pxc::app {

// An image under AES-128-CTR, with a key that is made for the occasion and is no secret.
struct EncryptedImage {
  static constexpr Size kBounds = {400, 264};
  // A strip of 16 rows is a whole number of AES blocks at any width.
  static constexpr uint32_t kStripRows = 16;

  EncryptedImage(Size imageSize, Bytes rgb);
  uint32_t strips() const { return static_cast<uint32_t>(divideUp(size.height, kStripRows)); }

  Size size;
  Bytes ciphertext;
  Bytes key;
  Block counter{};
};

class Panel : public NonCopyable {
 public:
  static constexpr Size kSize = {1260, 340};
  static constexpr uint32_t kSnapshots = 12;

  // `variant` is "fixed" or "shader". If it cannot run, the panel says why.
  Panel(std::string variant, const EncryptedImage& image);

  const std::string& problem() const { return problem_; }
  // Decrypts strips, or restores their ciphertext, until that many are in the clear.
  void decryptUpTo(uint32_t strips);
  void draw(int top, uint32_t snapshot) const;

 private:
  void decryptStrip(uint32_t strip) const;
  ByteView ciphertextOf(uint32_t strip) const;

  std::string variant_;
  const EncryptedImage& image_;
  Image picture_;
  std::string heading_;
  std::string problem_;
  EngineHandle engine_;
  KeyHandle key_;
  std::vector<gl::Snapshot> snapshots_;
  uint32_t decrypted_ = 0;
};

}  // namespace pxc::app
