#include "gl/buffers.h"

#include <algorithm>
#include <cstring>

#include "base/secret.h"

namespace pxc::gl {
namespace {

constexpr uint64_t kStep = Buffers::kZerosSize;
constexpr GLbitfield kPersistentMapping =
    GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;

void bindBuffer(GLenum target, Memory memory) { glBindBuffer(target, static_cast<GLuint>(memory.handle)); }

GLsizeiptr signedSize(uint64_t size) { return static_cast<GLsizeiptr>(size); }

// An earlier error is left for later: throwing would leave the buffer mapped, and so unusable.
MutableBytes mapBuffer(Memory memory, uint64_t size, GLbitfield access) {
  bindBuffer(GL_COPY_WRITE_BUFFER, memory);
  void* mapped = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, signedSize(size), access);
  if (mapped != nullptr) return {static_cast<uint8_t*>(mapped), size};
  checkErrors();
  fail(PXC_ERROR_DEVICE, "OpenGL cannot map a buffer");
}

void unmapBuffer() {
  if (glUnmapBuffer(GL_COPY_WRITE_BUFFER) != GL_FALSE) return;
  checkErrors();
  fail(PXC_ERROR_DEVICE, "OpenGL lost a buffer's contents");
}

void copyBetweenBuffers(Memory to, Memory from, uint64_t size) {
  bindBuffer(GL_COPY_READ_BUFFER, from);
  bindBuffer(GL_COPY_WRITE_BUFFER, to);
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, signedSize(from.offset),
                      signedSize(to.offset), signedSize(size));
}

}  // namespace

void* bindPixels(GLenum target, Memory memory) {
  bindBuffer(target, memory);
  return memory.pointer();
}

// Immutable storage tells the driver that the host will never read a device buffer, so it need not keep a
// copy.
BufferObject::BufferObject(Context& context, uint64_t size, Place place)
    : object_(context, glGenBuffers, glDeleteBuffers) {
  const Driver& driver = context.driver();
  glBindBuffer(GL_COPY_WRITE_BUFFER, object_.name());
  if (driver.hasBufferStorage) {
    const GLbitfield access = place == Place::Host ? GL_MAP_READ_BIT | GL_MAP_WRITE_BIT : kPersistentMapping;
    (driver.embedded ? glBufferStorageEXT : glBufferStorage)(
        GL_COPY_WRITE_BUFFER, signedSize(size), nullptr,
        place == Place::Device ? 0 : access | GL_CLIENT_STORAGE_BIT);
  } else {
    glBufferData(GL_COPY_WRITE_BUFFER, signedSize(size), nullptr,
                 place == Place::Device ? GL_STATIC_COPY : GL_STREAM_READ);
  }
  checkErrors();
}

Buffers::Buffers(Context& context, bool pinned)
    : context_(context),
      zeros_(context, kStep, BufferObject::Place::Device),
      bounceBuffer_(context, kStep, BufferObject::Place::Host) {
  if (pinned && context.driver().hasBufferStorage) {
    const Memory device = pinned_.emplace(context, Staging::kSize, BufferObject::Place::HostMapped).memory();
    staging_ = {mapBuffer(device, Staging::kSize, kPersistentMapping), device};
    wipe(staging_.host);
  } else {
    unpinned_.resize(Staging::kSize);
    staging_ = {unpinned_, clientMemory(unpinned_.data())};
  }
  excludeFromDumps(staging_.host);
  copy(zeros(), staging_.device, kStep);
  glFinish();
}

std::unique_ptr<Buffer> Buffers::allocate(uint64_t size) {
  if (size > INT32_MAX) fail(PXC_ERROR_LIMIT, "a buffer of the gl backend must be smaller than 2 GiB");
  return std::make_unique<BufferObject>(context_, size, BufferObject::Place::Device);
}

void Buffers::copy(Memory to, Memory from, uint64_t size) {
  if (to.handle != 0 && from.handle != 0) return copyBetweenBuffers(to, from, size);
  if (to.handle == 0 && from.handle == 0) {
    std::memcpy(to.pointer(), from.pointer(), size);
    return;
  }
  for (uint64_t done = 0; done < size; done += kStep) {
    const uint64_t step = std::min(kStep, size - done);
    if (to.handle == 0) {
      download({(to + done).pointer(), step}, from + done);
    } else {
      upload(to + done, {(from + done).pointer(), step});
    }
  }
}

void Buffers::zero(Memory memory, uint64_t size) {
  for (uint64_t done = 0; done < size; done += kStep)
    copy(memory + done, zeros(), std::min(kStep, size - done));
}

void Buffers::upload(Memory to, ByteView from) {
  std::ranges::copy(from, mapBuffer(bounceBuffer_.memory(), from.size(), GL_MAP_WRITE_BIT).begin());
  unmapBuffer();
  copyBetweenBuffers(to, bounceBuffer_.memory(), from.size());
  wipe(mapBuffer(bounceBuffer_.memory(), from.size(), GL_MAP_WRITE_BIT));
  unmapBuffer();
}

void Buffers::download(MutableBytes to, Memory from) {
  copyBetweenBuffers(bounceBuffer_.memory(), from, to.size());
  const MutableBytes mapped =
      mapBuffer(bounceBuffer_.memory(), to.size(), GL_MAP_READ_BIT | GL_MAP_WRITE_BIT);
  std::ranges::copy(mapped, to.begin());
  wipe(mapped);
  unmapBuffer();
}

}  // namespace pxc::gl
