#include "gl/saved_state.h"

#include "gl/shader/texture.h"

namespace pxc::gl {
namespace {

bool hasFixedFunctions(const Driver& driver) {
  return !driver.embedded && (integerOf(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) == 0;
}

}  // namespace

SavedState::SavedState(const Driver& driver) {
  saveBindings();
  for (const TextureUnit unit : {kInputTile, kKey, kSbox}) saveTextureUnit(unit);
  saveViewports(driver);
  saveDrawBuffer(driver);
  savePixelStore(driver);
  // The depth and stencil tests do not apply to a lone colour target.
  for (const GLenum capability : {GL_CULL_FACE, GL_DITHER, GL_RASTERIZER_DISCARD}) disable(capability);
  if (!driver.embedded) saveDesktopState();
  if (hasFixedFunctions(driver)) saveFixedFunctions();
  if (!driver.embedded || epoxy_has_gl_extension("GL_EXT_clip_cull_distance")) {
    for (GLint plane = integerOf(GL_MAX_CLIP_DISTANCES); plane-- > 0;) disable(GL_CLIP_DISTANCE0 + plane);
  }
}

SavedState::~SavedState() {
  for (; !undo_.empty(); undo_.pop_back()) undo_.back()();
}

// The bindings are restored last, since restoring a texture unit changes the active one.
void SavedState::saveBindings() {
  keep(GL_CURRENT_PROGRAM, [](GLint name) {
    if (integerOf(GL_CURRENT_PROGRAM) != name) glUseProgram(name);
  });
  keep(GL_VERTEX_ARRAY_BINDING, [](GLint name) { glBindVertexArray(name); });
  keep(GL_DRAW_FRAMEBUFFER_BINDING, [](GLint name) { glBindFramebuffer(GL_DRAW_FRAMEBUFFER, name); });
  keep(GL_READ_FRAMEBUFFER_BINDING, [](GLint name) { glBindFramebuffer(GL_READ_FRAMEBUFFER, name); });
  keep(GL_ACTIVE_TEXTURE, [](GLint unit) { glActiveTexture(unit); });
  for (const auto& binding : {std::pair{GL_PIXEL_PACK_BUFFER_BINDING, GL_PIXEL_PACK_BUFFER},
                              std::pair{GL_PIXEL_UNPACK_BUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER},
                              std::pair{GL_COPY_READ_BUFFER_BINDING, GL_COPY_READ_BUFFER},
                              std::pair{GL_COPY_WRITE_BUFFER_BINDING, GL_COPY_WRITE_BUFFER}}) {
    keep(binding.first, [binding](GLint name) { glBindBuffer(binding.second, name); });
  }
}

void SavedState::saveTextureUnit(GLuint unit) {
  glActiveTexture(GL_TEXTURE0 + unit);
  replace(GL_SAMPLER_BINDING, 0, [unit](GLint name) { glBindSampler(unit, name); });
  keep(GL_TEXTURE_BINDING_2D, [unit](GLint name) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, name);
  });
}

// glViewport sets every viewport that there is.
void SavedState::saveViewports(const Driver& driver) {
  if (!epoxy_has_gl_extension(driver.embedded ? "GL_OES_viewport_array" : "GL_ARB_viewport_array")) {
    std::array<GLint, 4> area{};
    glGetIntegerv(GL_VIEWPORT, area.data());
    undo_.emplace_back([area] { glViewport(area[0], area[1], area[2], area[3]); });
    return disable(GL_SCISSOR_TEST);
  }
  const bool embedded = driver.embedded;
  for (GLint index = integerOf(GL_MAX_VIEWPORTS); index-- > 0;) {
    std::array<GLfloat, 4> area{};
    (embedded ? glGetFloati_vOES : glGetFloati_v)(GL_VIEWPORT, index, area.data());
    undo_.emplace_back(
        [=] { (embedded ? glViewportIndexedfvOES : glViewportIndexedfv)(index, area.data()); });
  }
  disableEach(GL_SCISSOR_TEST, 1);
}

// glColorMask and glEnable would set every draw buffer's. Integers are not blended, but an advanced equation
// makes drawing them an error.
void SavedState::saveDrawBuffer(const Driver& driver) {
  const bool indexed =
      !driver.embedded || driver.version >= 32 || epoxy_has_gl_extension("GL_OES_draw_buffers_indexed");
  indexed ? disableEach(GL_BLEND, integerOf(GL_MAX_DRAW_BUFFERS)) : disable(GL_BLEND);
  using Mask = std::array<GLboolean, 4>;
  const auto set = [indexed](const Mask& mask) {
    if (indexed) return glColorMaski(0, mask[0], mask[1], mask[2], mask[3]);
    glColorMask(mask[0], mask[1], mask[2], mask[3]);
  };
  Mask found{};
  glGetBooleanv(GL_COLOR_WRITEMASK, found.data());
  set({GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE});
  undo_.emplace_back([=] { set(found); });
}

void SavedState::savePixelStore(const Driver& driver) {
  const auto store = [this](GLenum name, GLint value) {
    replace(name, value, [name](GLint wanted) { glPixelStorei(name, wanted); });
  };
  for (const GLenum name : {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT}) store(name, 1);
  for (const GLenum name : {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS, GL_UNPACK_ROW_LENGTH,
                            GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS})
    store(name, 0);
  if (driver.embedded) return;
  for (const GLenum name : {GL_PACK_SWAP_BYTES, GL_UNPACK_SWAP_BYTES}) store(name, 0);
  if (epoxy_has_gl_extension("GL_MESA_pack_invert")) store(GL_PACK_INVERT_MESA, 0);
}

void SavedState::saveDesktopState() {
  for (const GLenum capability : {GL_COLOR_LOGIC_OP, GL_POLYGON_SMOOTH}) disable(capability);
  std::array<GLint, 2> modes{};  // front and back; a core context may give only one
  glGetIntegerv(GL_POLYGON_MODE, modes.data());
  glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
  undo_.emplace_back([modes] {
    glPolygonMode(GL_FRONT_AND_BACK, modes[0]);
    if (modes[1] != 0 && modes[1] != modes[0]) glPolygonMode(GL_BACK, modes[1]);
  });
}

void SavedState::saveFixedFunctions() {
  for (const GLenum capability : {GL_ALPHA_TEST, GL_POLYGON_STIPPLE}) disable(capability);
  replace(GL_MAP_COLOR, GL_FALSE, [](GLint value) { glPixelTransferi(GL_MAP_COLOR, value); });
  const auto transfer = [this](GLenum name, GLfloat value) {
    GLfloat found = value;
    glGetFloatv(name, &found);
    glPixelTransferf(name, value);
    undo_.emplace_back([=] { glPixelTransferf(name, found); });
  };
  for (const GLenum name : {GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE}) transfer(name, 1);
  for (const GLenum name : {GL_RED_BIAS, GL_GREEN_BIAS, GL_BLUE_BIAS, GL_ALPHA_BIAS}) transfer(name, 0);
}

void SavedState::disable(GLenum capability) {
  if (glIsEnabled(capability) == GL_FALSE) return;
  glDisable(capability);
  undo_.emplace_back([capability] { glEnable(capability); });
}

void SavedState::disableEach(GLenum capability, GLint count) {
  for (GLint index = 0; index < count; ++index) {
    if (glIsEnabledi(capability, index) == GL_FALSE) continue;
    glDisablei(capability, index);
    undo_.emplace_back([=] { glEnablei(capability, index); });
  }
}

void SavedState::keep(GLenum name, const std::function<void(GLint)>& set) {
  undo_.emplace_back([set, found = integerOf(name)] { set(found); });
}

void SavedState::replace(GLenum name, GLint value, const std::function<void(GLint)>& set) {
  keep(name, set);
  set(value);
}

}  // namespace pxc::gl
