// Raw images, decrypted into the application's OpenGL textures.
#include "api/memory.h"
#include "engine/runner.h"
#include "gl/backend.h"

using namespace pxc;
using namespace pxc::api;

namespace {

void checkImageSize(const Cipher& cipher, uint64_t ciphertextSize, uint64_t pixelsSize) {
  const uint64_t maxPadding = cipher.takesWholeBlocks() ? kAesBlockSize : 0;
  if (ciphertextSize < pixelsSize || ciphertextSize > pixelsSize + maxPadding)
    fail(PXC_ERROR_ARGUMENT, "the ciphertext has {} bytes, and the image's pixels have {}", ciphertextSize,
         pixelsSize);
  Framing::of(cipher, true, 0).checkLength(cipher, Direction::Decrypt, ciphertextSize);
}

}  // namespace

pxc_status pxc_gl_decrypt_texture(const pxc_gl_image* image) {
  return guarded([&] {
    const pxc_gl_image given = readOptions(&required(image, "the image"));
    const pxc_key& key = required(given.key, "the key");
    const Cipher& cipher = key.cipherToRun();
    Engine& engine = *key.engine();
    const Lock lock(engine.mutex);
    cipher.checkIvSize(given.iv_size);
    checkImageSize(cipher, given.ciphertext.size, gl::checkTarget(*engine.backend, given));
    Piece piece{.key = &key.key(),
                .iv = requiredBytes(given.iv, given.iv_size, "the IV"),
                .input = resolve(engine, given.ciphertext),
                .size = given.ciphertext.size};
    const Scratch pixels(*engine.backend, piece.size);
    piece.output = pixels.memory();
    runPiece(*engine.backend, {cipher, Direction::Decrypt}, piece);
    gl::fillTexture(*engine.backend, given, pixels.memory());
  });
}
