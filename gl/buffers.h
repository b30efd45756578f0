// Memory for both variants: buffer objects. Handle 0 is host memory, as it is to OpenGL's pixel transfers.
#pragma once

#include "gl/context.h"

namespace pxc::gl {

inline Memory clientMemory(const void* pointer) { return {MemoryKind::Gl, 0, Memory::host(pointer).offset}; }
// Binds the memory as the source or the target of pixel transfers, and returns the pointer that those take.
void* bindPixels(GLenum target, Memory memory);

class BufferObject : public Buffer {
 public:
  enum class Place { Device, Host, HostMapped };
  BufferObject(Context& context, uint64_t size, Place place);
  Memory memory() const override { return {MemoryKind::Gl, object_.name(), 0}; }

 private:
  Object object_;
};

class Buffers : public NonCopyable {
 public:
  static constexpr uint64_t kZerosSize = kMiB;

  // Without `pinned`, or a driver that can keep a buffer mapped, the staging is plain host memory.
  Buffers(Context& context, bool pinned);

  std::unique_ptr<Buffer> allocate(uint64_t size);
  Staging staging() const { return staging_; }
  // These only queue the work, unless one side is host memory.
  void copy(Memory to, Memory from, uint64_t size);
  void zero(Memory memory, uint64_t size);
  Memory zeros() const { return zeros_.memory(); }

 private:
  void upload(Memory to, ByteView from);
  void download(MutableBytes to, Memory from);

  Context& context_;
  BufferObject zeros_;
  BufferObject bounceBuffer_;  // between host memory and device buffers, which cannot be mapped
  std::optional<BufferObject> pinned_;
  Bytes unpinned_;
  Staging staging_;
};

}  // namespace pxc::gl
