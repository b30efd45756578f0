// For the memory scan: decrypts a square image into a texture of a headless context, derives a key, takes the
// image's start to plaintext and back on the host and on the device, and waits to be killed.
// texture-holder CIPHERTEXT KEYFILE CHANNELS core|es
#include <fcntl.h>
#include <unistd.h>

#include <cmath>

#include "api/owners.h"
#include "base/file.h"
#include "base/key_file/key_file.h"
#include "gl/headless_context.h"

using namespace pxc;

namespace {

void thereAndBack(pxc_engine* engine, const KeyHandle& key, const Bytes& iv, pxc_memory text) {
  pxc_message message{sizeof message, key.get(), iv.data(), iv.size()};
  message.input = message.output = text;
  checkStatus(pxc_decrypt(engine, &message, 1, nullptr));
  checkStatus(pxc_encrypt(engine, &message, 1, nullptr));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) return 2;
  File file = File::open(argv[1], O_RDONLY, argv[1]);
  Bytes ciphertext(file.size().value());
  file.read(ciphertext);
  const size_t channels = std::stoul(argv[3]);
  const auto side = static_cast<GLsizei>(std::lround(std::sqrt(ciphertext.size() / channels)));
  const GLenum format = channels == 3 ? GL_RGB : GL_RGBA;

  gl::openBestContext({std::string_view(argv[4]) == "es" ? gl::Profile::Embedded : gl::Profile::Core})
      ->run([&] {
        GLuint texture = 0;
        glGenTextures(1, &texture);
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexImage2D(GL_TEXTURE_2D, 0, channels == 3 ? GL_RGB8 : GL_RGBA8, side, side, 0, format,
                     GL_UNSIGNED_BYTE, nullptr);
        const auto engine = create<EngineHandle>(pxc_engine_create_gl);
        const KeyHandle key =
            importKey(engine.get(), "aes-128-ctr", KeyFile::read(argv[2]).keys().at(0).secret);
        const Bytes iv(16);
        pxc_gl_image image{sizeof image,           key.get(), iv.data(), iv.size(),
                           hostMemory(ciphertext), format,    texture};
        image.width = image.height = side;
        checkStatus(pxc_gl_decrypt_texture(&image));

        const auto derived = create<KeyHandle>(
            pxc_key_derive,
            importKey(engine.get(), nullptr, KeyFile::read(argv[2]).keys().at(0).secret).get(), "chacha20",
            nullptr, 0, nullptr, 0);
        const BufferHandle buffer = createBuffer(engine.get(), ciphertext.size());
        for (const size_t size : {48, 50, 20000}) {
          const pxc_memory start = pxc_host_memory(ciphertext.data(), size);
          checkStatus(pxc_copy(engine.get(), pxc_buffer_memory(buffer.get(), 0, size), start));
          thereAndBack(engine.get(), key, iv, pxc_buffer_memory(buffer.get(), 0, size));
          thereAndBack(engine.get(), key, iv, start);
        }
        fmt::print(stderr, "paused\n");
        pause();
      });
  return 0;
} catch (const std::exception& error) {
  return std::puts(error.what()) >= 0 ? 1 : 2;
}
