/* Decrypts a raw image into a texture of this program's own OpenGL context, and shows it until Escape. The
 * pixels are not read back. Nothing authenticates them: a wrong key shows noise.
 * docs/opengl.md has the commands that make its input. */
#include <epoxy/gl.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <pixelcrypt/gl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

enum { kIvSize = 16, kMaxSide = 8192 };

static void require(int condition, const char* problem) {
  if (condition) return;
  (void)fprintf(stderr, "gl-texture: %s\n", problem);
  _Exit(1);
}

static void check(pxc_status status) { require(status == PXC_OK, pxc_error_message()); }

static int hexDigit(char digit) { return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10; }

static void fromHex(const char* text, unsigned char* bytes, size_t size, const char* problem) {
  require(strspn(text, "0123456789abcdefABCDEF") == 2 * size, problem);
  for (size_t i = 0; i < size; ++i)
    bytes[i] = (unsigned char)(16 * hexDigit(text[2 * i]) + hexDigit(text[2 * i + 1]));
}

static void* readImage(const char* path, size_t size) {
  FILE* file = fopen(path, "rb");
  require(file != NULL, "cannot open the image");
  void* bytes = malloc(size + 1);
  require(bytes != NULL && fread(bytes, 1, size + 1, file) == size,
          "the image must have WIDTH x HEIGHT x 4 bytes");
  (void)fclose(file);
  return bytes;
}

static int sideOf(const char* text) {
  char* end = NULL;
  const long side = strtol(text, &end, 10);
  require(*end == 0 && side > 0 && side <= kMaxSide, "WIDTH and HEIGHT are 1 to 8192");
  return (int)side;
}

static void show(GLFWwindow* window, GLuint texture, int width, int height) {
  GLuint source = 0;
  glGenFramebuffers(1, &source);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, source);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  while (!glfwWindowShouldClose(window) && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS) {
    int windowWidth = 0;
    int windowHeight = 0;
    glfwGetFramebufferSize(window, &windowWidth, &windowHeight);
    /* The image's first row is its top, and OpenGL's is its bottom. */
    glBlitFramebuffer(0, 0, width, height, 0, windowHeight, windowWidth, 0, GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glfwSwapBuffers(window);
    glfwWaitEvents();
  }
}

int main(int argc, char** argv) {
  require(argc == 6, "usage: gl-texture ENCRYPTED_RGBA WIDTH HEIGHT KEYFILE IV");
  require(prctl(PR_SET_DUMPABLE, 0) == 0, "cannot forbid core dumps");
  const int width = sideOf(argv[2]);
  const int height = sideOf(argv[3]);
  const size_t size = (size_t)4 * width * height;
  void* ciphertext = readImage(argv[1], size);
  unsigned char iv[kIvSize];
  fromHex(argv[5], iv, sizeof iv, "the IV needs 16 bytes in hex");

  require(glfwInit(), "there is no display");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(width, height, "gl-texture", NULL, NULL);
  require(window != NULL, "cannot open a window with OpenGL 3.3");
  glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
  glfwMakeContextCurrent(window);
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);

  pxc_engine* engine = NULL;
  check(pxc_engine_create_gl(&engine));
  pxc_engine_info info = {.struct_size = sizeof info};
  check(pxc_engine_get_info(engine, &info));
  if (info.warning != NULL) (void)fprintf(stderr, "gl-texture: warning: %s\n", info.warning);
  pxc_key* key = NULL;
  check(pxc_key_load(engine, "aes-128-ctr", argv[4], NULL, 0, &key));
  const pxc_gl_image image = {.struct_size = sizeof image,
                              .key = key,
                              .iv = iv,
                              .iv_size = sizeof iv,
                              .ciphertext = pxc_host_memory(ciphertext, size),
                              .format = GL_RGBA,
                              .texture = texture,
                              .width = (uint32_t)width,
                              .height = (uint32_t)height};
  check(pxc_gl_decrypt_texture(&image));
  pxc_key_destroy(key);
  pxc_engine_destroy(engine);
  free(ciphertext);

  show(window, texture, width, height);
  glfwTerminate();
  return 0;
}
