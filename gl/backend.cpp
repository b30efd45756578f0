#include "gl/backend.h"

#include <algorithm>

#include "gl/borrowed_context.h"
#include "gl/fixed/backend.h"
#include "gl/headless_context.h"
#include "gl/shader/backend.h"

namespace pxc::gl {
namespace {

// A backend in the application's context, which can therefore access the application's textures.
struct ApplicationBackend : ShaderBackend {
  ApplicationBackend() : ShaderBackend(borrowCurrentContext(), "shader") {}
};

Context& applicationContextOf(const Backend& backend) {
  const auto* ours = dynamic_cast<const ApplicationBackend*>(&backend);
  if (ours == nullptr)
    fail(PXC_ERROR_UNSUPPORTED, "only an engine from pxc_engine_create_gl can reach your textures");
  return ours->context();
}

// A device whose driver does not start stays in the list, so that opening it gives the reason.
DeviceInfo describe(const EglDevice& device) {
  try {
    const Driver driver =
        device.openAny({Profile::Core, Profile::Embedded, Profile::Compatibility})->driver();
    return {"gl", "shader", driver.renderer, driver.kind};
  } catch (const Error&) {
    return {"gl", "shader", "an unnamed device", DeviceKind::Unknown};
  }
}

std::vector<Variant> variantsOf(const EglDevice& device) {
  return {
      {"shader",
       [device] {
         return std::make_unique<ShaderBackend>(device.openAny({Profile::Core, Profile::Embedded}), "shader");
       }},
      {"shader-es",
       [device] { return std::make_unique<ShaderBackend>(device.open(Profile::Embedded), "shader-es"); }},
      {"fixed", [device] { return std::make_unique<FixedBackend>(device.open(Profile::Compatibility)); }}};
}

uint64_t bytesPerPixel(GLenum format) {
  constexpr std::array<GLenum, 4> kFormats = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  for (size_t i = 0; i < kFormats.size(); ++i) {
    if (format == kFormats[i]) return i + 1;
  }
  fail(PXC_ERROR_ARGUMENT, "the format must be GL_RED, GL_RG, GL_RGB or GL_RGBA");
}

// Throws if memory ran out or the context was lost, and otherwise returns whether there was a GL error.
bool wasRefused() {
  const GLenum error = takeError();
  if (error == GL_OUT_OF_MEMORY || error == GL_CONTEXT_LOST) checkError(error);
  return error != GL_NO_ERROR;
}

void bindApplicationTexture(GLuint texture) {
  glActiveTexture(GL_TEXTURE0);
  const bool exists = glIsTexture(texture) != GL_FALSE;
  if (exists) glBindTexture(GL_TEXTURE_2D, texture);
  if (wasRefused() || !exists)
    fail(PXC_ERROR_ARGUMENT, "{} does not name a GL_TEXTURE_2D of this context", texture);
}

}  // namespace

std::vector<Candidate> findDevices() {
  std::vector<Candidate> candidates;
  for (const EglDevice& device : EglDevice::all())
    candidates.push_back({describe(device), variantsOf(device)});
  return candidates;
}

std::unique_ptr<Backend> createBackendOnCurrentContext() { return std::make_unique<ApplicationBackend>(); }

uint64_t checkTarget(const Backend& backend, const pxc_gl_image& image) {
  applicationContextOf(backend).run([&] {
    bindApplicationTexture(image.texture);
    const auto maxSide = static_cast<uint32_t>(integerOf(GL_MAX_TEXTURE_SIZE));
    if (image.width == 0 || image.height == 0 ||
        std::max({image.x, image.y, image.width, image.height}) > maxSide)
      fail(PXC_ERROR_ARGUMENT, "the image's sides must be 1 to {} pixels, and lie inside its texture",
           maxSide);
  });
  return bytesPerPixel(image.format) * image.width * image.height;
}

void fillTexture(const Backend& backend, const pxc_gl_image& image, Memory pixels) {
  applicationContextOf(backend).run([&] {
    bindApplicationTexture(image.texture);
    glTexSubImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(image.x), static_cast<GLint>(image.y),
                    static_cast<GLsizei>(image.width), static_cast<GLsizei>(image.height), image.format,
                    GL_UNSIGNED_BYTE, bindPixels(GL_PIXEL_UNPACK_BUFFER, pixels));
    if (wasRefused())
      fail(PXC_ERROR_ARGUMENT,
           "the texture cannot take the image; give it storage of that size, with 8-bit channels");
  });
}

}  // namespace pxc::gl
