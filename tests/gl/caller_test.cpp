// An application with its own OpenGL context, in each profile.
#include <map>

#include <algorithm>

#include "gl/headless_context.h"
#include "gl/saved_state.h"
#include "gl/shader/program.h"
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

constexpr GLsizei kTextureSide = 96;

// Silences the debug output around calls that are meant to fail.
class Quiet : public NonCopyable {
 public:
  Quiet() { glDisable(GL_DEBUG_OUTPUT); }
  ~Quiet() override {
    gl::clearErrors();
    glEnable(GL_DEBUG_OUTPUT);
  }
};

GLuint generated(void (*generate)(GLsizei, GLuint*)) {
  GLuint name = 0;
  generate(1, &name);
  return name;
}

GLuint makeTexture(size_t channels) {
  const GLuint texture = generated(glGenTextures);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, std::array{GL_R8, GL_RG8, GL_RGB8, GL_RGBA8}[channels - 1], kTextureSide,
               kTextureSide, 0, std::array<GLenum, 4>{GL_RED, GL_RG, GL_RGB, GL_RGBA}[channels - 1],
               GL_UNSIGNED_BYTE, Bytes(channels * kTextureSide * kTextureSide, 0xa5).data());
  return texture;
}

// Reads all the state that glGet exposes by trying every name, so that the test shares no list with the
// library.
std::map<std::string, std::array<GLfloat, 4>> wholeState() {
  const Quiet quiet;
  std::map<std::string, std::array<GLfloat, 4>> state;
  std::array<GLfloat, 1024> values{};
  std::array<GLint64, 16> indexed{};
  const auto note = [&](GLenum name, const std::string& where) {
    std::fill_n(values.begin(), 4, 0);
    glGetFloatv(name, values.data());
    if (glGetError() == GL_NO_ERROR)
      std::copy_n(values.begin(), 4, state[fmt::format("{:#x}{}", name, where)].begin());
  };
  for (GLenum name = 0xb00; name < 0x9500; name = name == 0x3fff ? 0x8000 : name + 1) {
    const bool drifts =
        name == GL_TIMESTAMP || (name >= GL_VBO_FREE_MEMORY_ATI && name <= GL_RENDERBUFFER_FREE_MEMORY_ATI) ||
        (name >= GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX && name <= GL_GPU_MEMORY_INFO_EVICTED_MEMORY_NVX);
    if (drifts) continue;
    note(name, "");
    for (GLuint index = 0; index < 2; ++index) {
      indexed.fill(0);
      glGetInteger64i_v(name, index, indexed.data());
      if (glGetError() == GL_NO_ERROR)
        std::copy_n(indexed.begin(), 4, state[fmt::format("{:#x}[{}]", name, index)].begin());
    }
  }
  const GLint active = gl::integerOf(GL_ACTIVE_TEXTURE);
  for (GLuint unit = 0; unit < 4; ++unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    for (const GLenum name : {GL_TEXTURE_BINDING_2D, GL_SAMPLER_BINDING})
      note(name, fmt::format(" of unit {}", unit));
  }
  glActiveTexture(active);
  return state;
}

void bindOwnObjects() {
  for (GLuint index = 0; index < 4; ++index) {
    glActiveTexture(GL_TEXTURE0 + index);
    makeTexture(4);
    glBindSampler(index, generated(glGenSamplers));
  }
  for (const GLenum target : {GL_UNIFORM_BUFFER, GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER,
                              GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER}) {
    glBindBuffer(target, generated(glGenBuffers));
    glBufferData(target, 1024, nullptr, GL_STATIC_DRAW);
  }
  glBindBufferRange(GL_UNIFORM_BUFFER, 0, gl::integerOf(GL_COPY_READ_BUFFER_BINDING), 256, 64);
  glBindBufferBase(GL_UNIFORM_BUFFER, 1, gl::integerOf(GL_COPY_WRITE_BUFFER_BINDING));
  glBindVertexArray(generated(glGenVertexArrays));
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, generated(glGenFramebuffers));
  glBindFramebuffer(GL_READ_FRAMEBUFFER, generated(glGenFramebuffers));
}

// Each of these settings would corrupt a pass or a transfer.
void setAwkwardState(const gl::Driver& driver, gl::Profile profile) {
  for (const GLenum capability : {GL_BLEND, GL_CULL_FACE, GL_DEPTH_TEST, GL_DITHER, GL_RASTERIZER_DISCARD,
                                  GL_SAMPLE_COVERAGE, GL_SCISSOR_TEST, GL_STENCIL_TEST})
    glEnable(capability);
  glBlendFunc(GL_ZERO, GL_ZERO);
  if (epoxy_has_gl_extension("GL_KHR_blend_equation_advanced")) glBlendEquation(GL_MULTIPLY_KHR);
  glCullFace(GL_FRONT_AND_BACK);
  glDepthFunc(GL_NEVER);
  glStencilFunc(GL_NEVER, 0, 0);
  glSampleCoverage(0, GL_FALSE);
  glScissor(1, 1, 1, 1);
  glViewport(3, 4, 5, 6);
  glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
  for (const GLenum name :
       {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS, GL_UNPACK_ALIGNMENT,
        GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS})
    glPixelStorei(name, 8);
  if (driver.embedded) return;

  for (const GLenum capability :
       {GL_CLIP_DISTANCE1, GL_COLOR_LOGIC_OP, GL_FRAMEBUFFER_SRGB, GL_POLYGON_SMOOTH})
    glEnable(capability);
  glLogicOp(GL_INVERT);
  glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
  glColorMaski(1, GL_TRUE, GL_FALSE, GL_FALSE, GL_FALSE);
  for (const GLenum name : {GL_PACK_SWAP_BYTES, GL_UNPACK_SWAP_BYTES}) glPixelStorei(name, GL_TRUE);
  if (epoxy_has_gl_extension("GL_ARB_viewport_array")) glViewportIndexedf(1, 7, 8, 9, 10);
  if (epoxy_has_gl_extension("GL_ARB_clip_control")) glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
  if (profile != gl::Profile::Compatibility) return;

  for (const GLenum capability : {GL_ALPHA_TEST, GL_FOG, GL_POLYGON_STIPPLE, GL_TEXTURE_2D})
    glEnable(capability);
  glAlphaFunc(GL_NEVER, 0);
  glPolygonMode(GL_BACK, GL_POINT);
  glPixelTransferi(GL_MAP_COLOR, GL_TRUE);
  glPixelTransferf(GL_RED_SCALE, 0.5F);
  glPixelTransferf(GL_GREEN_BIAS, 0.25F);
}

struct Upload {
  Upload(pxc_engine* on, const char* cipher, size_t channelCount)
      : channels(channelCount),
        vector(Vector::make(cipherNamed(cipher), channels * 37 * 51, channels)),
        key(importKey(on, cipher, vector.secret)) {
    image = {sizeof image,
             key.get(),
             vector.iv.data(),
             vector.iv.size(),
             hostMemory(vector.ciphertext),
             std::array<GLenum, 4>{GL_RED, GL_RG, GL_RGB, GL_RGBA}[channels - 1],
             0,
             5,
             9,
             37,
             51};
  }

  Bytes expected() const {
    Bytes pixels(channels * kTextureSide * kTextureSide, 0xa5);
    for (size_t y = 0; y < image.height; ++y)
      std::copy_n(&vector.plaintext[channels * image.width * y], channels * image.width,
                  &pixels[channels * (kTextureSide * (image.y + y) + image.x)]);
    return pixels;
  }

  Bytes found() const {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, generated(glGenFramebuffers));
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, image.texture, 0);
    Bytes rgba(size_t{4} * kTextureSide * kTextureSide);
    glReadPixels(0, 0, kTextureSide, kTextureSide, GL_RGBA, GL_UNSIGNED_BYTE, rgba.data());
    Bytes pixels;
    for (size_t at = 0; at < rgba.size(); at += 4) append(pixels, ByteView(rgba).subspan(at, channels));
    return pixels;
  }

  size_t channels;
  Vector vector;
  KeyHandle key;
  pxc_gl_image image{};
};

// Counts the textures with 16-byte pixels. A texture is in use unless it is all zeros.
std::pair<int, int> countTexturesAndThoseInUse() {
  int textures = 0;
  int inUse = 0;
  for (GLuint name = 1; name < 1000; ++name) {
    if (glIsTexture(name) == GL_FALSE) continue;
    glBindTexture(GL_TEXTURE_2D, name);
    GLint format = 0;
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &format);
    if (format != GL_RGBA32UI) continue;
    Bytes pixels(16 * kMiB);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA_INTEGER, GL_UNSIGNED_INT, pixels.data());
    ++textures;
    inUse += pixels == Bytes(pixels.size()) ? 0 : 1;
  }
  glBindTexture(GL_TEXTURE_2D, 0);
  return {textures, inUse};
}

void inEachProfile(const std::function<void(gl::Context&, gl::Profile)>& test) {
  engine();
  for (const gl::Profile profile : {gl::Profile::Core, gl::Profile::Embedded, gl::Profile::Compatibility}) {
    const std::unique_ptr<gl::Context> context = gl::openBestContext({profile});
    context->run([&] {
      INFO(context->driver().language(), ", profile ", static_cast<int>(profile));
      test(*context, profile);
    });
  }
}

}  // namespace

TEST_SUITE_BEGIN("gl/caller");

TEST_CASE("each cipher and format reaches its part of the texture, and no other") {
  inEachProfile([](gl::Context& /*context*/, gl::Profile /*profile*/) {
    const auto borrowed = create<EngineHandle>(pxc_engine_create_gl);
    for (const char* cipher : {"aes-128-ctr", "aes-192-cbc", "aes-256-ecb", "chacha20"}) {
      for (const size_t channels : {1, 2, 3, 4}) {
        Upload upload(borrowed.get(), cipher, channels);
        upload.image.texture = makeTexture(channels);
        REQUIRE(pxc_gl_decrypt_texture(&upload.image) == PXC_OK);
        CHECK(upload.found() == upload.expected());
      }
    }
  });
}

TEST_CASE("the application's state neither spoils the picture nor is changed") {
  inEachProfile([](gl::Context& context, gl::Profile profile) {
    const GLuint texture = makeTexture(3);
    const gl::Program own(context,
                          "precision highp float; out vec4 colour; void main() { colour = vec4(1.0); }");
    own.use();
    bindOwnObjects();
    setAwkwardState(context.driver(), profile);
    gl::checkErrors();
    const auto before = wholeState();
    REQUIRE(before.size() > 150);

    auto borrowed = create<EngineHandle>(pxc_engine_create_gl);
    Upload upload(borrowed.get(), "aes-128-ctr", 3);
    upload.image.texture = texture;
    CHECK(pxc_gl_decrypt_texture(&upload.image) == PXC_OK);
    upload.image.x = kTextureSide;
    {
      const Quiet quiet;
      CHECK(pxc_gl_decrypt_texture(&upload.image) == PXC_ERROR_ARGUMENT);
      CHECK(glGetError() == GL_NO_ERROR);
    }
    upload.image.x = 5;
    upload.key.reset();
    borrowed.reset();
    for (const auto& entry : wholeState()) CHECK_MESSAGE(entry.second == before.at(entry.first), entry.first);

    const gl::SavedState forReading(context.driver());
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    CHECK(upload.found() == upload.expected());
  });
}

TEST_CASE("wrong images are refused, and change nothing") {
  inEachProfile([](gl::Context& /*context*/, gl::Profile /*profile*/) {
    const auto borrowed = create<EngineHandle>(pxc_engine_create_gl);
    Upload upload(borrowed.get(), "aes-128-cbc", 4);
    upload.image.texture = makeTexture(4);
    const GLuint cube = generated(glGenTextures);
    glBindTexture(GL_TEXTURE_CUBE_MAP, cube);
    const Bytes before = upload.found();
    const KeyHandle foreign = upload.vector.key();
    const auto expect = [&](pxc_status status, const std::function<void(pxc_gl_image&)>& mutate) {
      pxc_gl_image image = upload.image;
      mutate(image);
      const Quiet quiet;
      CHECK_MESSAGE(pxc_gl_decrypt_texture(&image) == status, pxc_error_message());
      CHECK(upload.found() == before);
    };
    expect(PXC_ERROR_ARGUMENT, [](pxc_gl_image& image) { image.texture = 0; });
    expect(PXC_ERROR_ARGUMENT, [](pxc_gl_image& image) { image.texture = 12345; });
    expect(PXC_ERROR_ARGUMENT, [&](pxc_gl_image& image) { image.texture = cube; });
    expect(PXC_ERROR_ARGUMENT, [](pxc_gl_image& image) { image.format = GL_DEPTH_COMPONENT; });
    expect(PXC_ERROR_ARGUMENT, [](pxc_gl_image& image) { image.y = kTextureSide - 50; });
    expect(PXC_ERROR_ARGUMENT, [](pxc_gl_image& image) { image.width = UINT32_MAX; });
    expect(PXC_ERROR_ARGUMENT, [](pxc_gl_image& image) { --image.height; });
    expect(PXC_ERROR_ARGUMENT, [](pxc_gl_image& image) { image.ciphertext.size -= 16; });
    expect(PXC_ERROR_LENGTH, [](pxc_gl_image& image) { --image.ciphertext.size; });
    expect(PXC_ERROR_IV_SIZE, [](pxc_gl_image& image) { image.iv_size = 12; });
    expect(PXC_ERROR_UNSUPPORTED, [&](pxc_gl_image& image) { image.key = foreign.get(); });
    CHECK(pxc_gl_decrypt_texture(nullptr) == PXC_ERROR_ARGUMENT);
  });
}

TEST_CASE("an engine needs its context to be current, and a headless one leaves the application's alone") {
  engine();
  CHECK(statusOf([] { create<EngineHandle>(pxc_engine_create_gl); }) == PXC_ERROR_STATE);
  const std::unique_ptr<gl::Context> context = gl::openBestContext({gl::Profile::Core});
  EngineHandle borrowed = context->make([] { return create<EngineHandle>(pxc_engine_create_gl); });
  const auto import = [&] { return statusOf([&] { importKey(borrowed.get(), "chacha20", Bytes(32)); }); };
  CHECK(import() == PXC_ERROR_STATE);
  CHECK(gl::openBestContext({gl::Profile::Core})->make(import) == PXC_ERROR_STATE);
  context->run([&] {
    checkOnHost(Vector::make(cipherNamed("aes-128-ctr"), 100, 1));
    CHECK(import() == PXC_OK);
    borrowed.reset();
  });
}

TEST_CASE("a stream outlives a call without its context, and a lost context gives errors") {
  engine();
  std::unique_ptr<gl::Context> context = gl::openBestContext({gl::Profile::Core});
  const EngineHandle borrowed = context->make([] { return create<EngineHandle>(pxc_engine_create_gl); });
  const Vector vector = Vector::make(cipherNamed("aes-128-ctr"), 100, 1);
  const KeyHandle key =
      context->make([&] { return importKey(borrowed.get(), "aes-128-ctr", vector.secret); });
  const pxc_stream_options options{sizeof options, PXC_ENCRYPT, vector.iv.data(), vector.iv.size()};
  const auto stream = create<StreamHandle>(pxc_stream_begin, key.get(), &options);
  Bytes text = vector.plaintext;
  const auto update = [&] {
    return pxc_stream_update(stream.get(), hostMemory(text), hostMemory(text), nullptr);
  };
  CHECK(update() == PXC_ERROR_STATE);
  CHECK(context->make(update) == PXC_OK);
  CHECK(text == vector.ciphertext);

  context.reset();
  Bytes noTag;
  pxc_message message = vector.message(key, hostMemory(text), hostMemory(text), noTag);
  CHECK(pxc_decrypt(borrowed.get(), &message, 1, nullptr) == PXC_ERROR_STATE);
  CHECK(update() == PXC_ERROR_STATE);
}

TEST_CASE("only keys stay in textures, and they go even if the program in use has been deleted") {
  engine();
  const std::unique_ptr<gl::Context> context = gl::openBestContext({gl::Profile::Core});
  context->run([&] {
    auto borrowed = create<EngineHandle>(pxc_engine_create_gl);
    KeyHandle key = importKey(borrowed.get(), "aes-128-ecb", randomBytes(16, 1));
    Bytes text = randomBytes(2 * kMiB, 2);
    pxc_message message{sizeof message, key.get()};
    for (const size_t size : {text.size(), size_t{20000}}) {
      message.input = message.output = pxc_host_memory(text.data(), size);
      CHECK(pxc_decrypt(borrowed.get(), &message, 1, &kUnpadded) == PXC_OK);
      CHECK(countTexturesAndThoseInUse().second == 1);
    }

    gl::Program(*context, "out vec4 colour; void main() { colour = vec4(1.0); }").use();
    const GLint deleted = gl::integerOf(GL_CURRENT_PROGRAM);
    CHECK(pxc_decrypt(borrowed.get(), &message, 1, &kUnpadded) == PXC_ERROR_STATE);
    key.reset();
    borrowed.reset();
    CHECK(countTexturesAndThoseInUse().first == 0);
    CHECK(glIsProgram(deleted) == GL_TRUE);
  });
}

TEST_SUITE_END();

}  // namespace pxc::test
