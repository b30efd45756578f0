// A compositor's image as a texture of an application's OpenGL context.
#include "player/gl/shared_texture.h"

#include <thread>

#include "gl/headless_context.h"
#include "tests/vk/display/pictures.h"

namespace pxc::test {
namespace {

std::unique_ptr<gl::Context> applicationContext(gl::Profile profile) {
  try {
    return gl::openBestContext({profile});
  } catch (const Error& error) {
    skipSuite(error.what());
  }
}

bool sharesMemory(gl::Context& context) {
  return context.make([] { return epoxy_has_gl_extension("GL_EXT_memory_object_fd"); });
}

Bytes pixelsOfTexture(gl::Context& context, GLuint texture, Size size) {
  const gl::Object framebuffer(context, glGenFramebuffers, glDeleteFramebuffers);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.name());
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  gl::checkFramebuffer();
  Bytes rgba(size_t{4} * size.width * size.height);
  glReadPixels(0, 0, static_cast<GLsizei>(size.width), static_cast<GLsizei>(size.height), GL_RGBA,
               GL_UNSIGNED_BYTE, rgba.data());
  Bytes rgb;
  for (size_t i = 0; i < rgba.size(); i += 4) append(rgb, ByteView(rgba).subspan(i, 3));
  return rgb;
}

void checkSharing(gl::Context& context) {
  const std::unique_ptr<vk::Device> device = player::openDeviceOfCurrentContext();
  vk::Compositor shared(*device, vk::Sharing::OpaqueFd);
  vk::Compositor plain(*device);
  player::SharedTexture texture;
  const gl::Object own(context, glGenTextures, glDeleteTextures);
  glActiveTexture(GL_TEXTURE3);
  glBindTexture(GL_TEXTURE_2D, own.name());
  const auto check = [&](Size size, uint32_t pictureWidth) {
    INFO(size.width, "x", size.height);
    const RgbPicture picture = RgbPicture::noise({pictureWidth, 30});
    give(shared, picture, size);
    give(plain, picture, size);
    const GLuint name = texture.draw(shared, size);
    CHECK(reference::largestDifference(pixelsOfTexture(context, name, size), drawn(plain, size).rgb) == 0);
    return name;
  };
  for (const Size size : {Size{64, 64}, Size{1, 1}, Size{333, 77}, Size{17, 401}, Size{641, 359}}) {
    const GLuint first = check(size, 40);
    CHECK(check(size, 41) == first);
  }
  CHECK(gl::integerOf(GL_ACTIVE_TEXTURE) == GL_TEXTURE3);
  CHECK(static_cast<GLuint>(gl::integerOf(GL_TEXTURE_BINDING_2D)) == own.name());

  // The texture follows an image that was replaced behind its back, while bound, and after a refusal.
  glBindTexture(GL_TEXTURE_2D, check({50, 20}, 42));
  shared.draw({9, 9});
  check({50, 20}, 43);
  CHECK(statusOf([&] { texture.draw(shared, {0, 0}); }) == PXC_ERROR_ARGUMENT);
  CHECK(statusOf([&] { texture.draw(plain, {50, 20}); }) == PXC_ERROR_ARGUMENT);
  check({50, 20}, 44);
  pxc_status elsewhere = PXC_OK;
  std::thread([&] { elsewhere = statusOf([&] { texture.draw(shared, {50, 20}); }); }).join();
  CHECK(elsewhere == PXC_ERROR_STATE);
}

}  // namespace

TEST_SUITE_BEGIN("vk/display/shared_texture");

TEST_CASE("the texture has the Vulkan image's pixels, at every size and in each profile") {
  for (const gl::Profile profile : {gl::Profile::Core, gl::Profile::Embedded, gl::Profile::Compatibility}) {
    const std::unique_ptr<gl::Context> context = applicationContext(profile);
    if (!sharesMemory(*context)) skipSuite("OpenGL lacks GL_EXT_memory_object_fd");
    context->run([&] { checkSharing(*context); });
  }
}

TEST_CASE("a thread with no context is refused") {
  CHECK(statusOf([] { player::openDeviceOfCurrentContext(); }) == PXC_ERROR_STATE);
  CHECK(statusOf([] { const player::SharedTexture texture; }) == PXC_ERROR_STATE);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("vk/display/shared_texture:refusal");

TEST_CASE("a context that cannot import memory is refused") {
  const std::unique_ptr<gl::Context> context = applicationContext(gl::Profile::Core);
  if (sharesMemory(*context)) skipSuite("this driver's extension cannot be hidden");
  context->run(
      [] { CHECK(statusOf([] { player::openDeviceOfCurrentContext(); }) == PXC_ERROR_UNSUPPORTED); });
}

TEST_SUITE_END();

}  // namespace pxc::test
