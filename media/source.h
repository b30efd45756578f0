// The bytes of a file, a pipe or an address.
#pragma once

#include <atomic>
#include <optional>

#include "media/ffmpeg.h"

namespace pxc::media {

class Source : public Pinned {
 public:
  explicit Source(const Location& location);
  // It keeps a view of the bytes.
  explicit Source(ByteView bytes, bool seekable = true);

  const Location& location() const { return location_; }
  bool canSeek() const { return (io_->seekable & AVIO_SEEKABLE_NORMAL) != 0; }
  // UINT64_MAX if unknown.
  uint64_t size() const { return size_; }

  // Fewer at the end. One that cannot seek can still go forward, and back within what it last took in.
  Bytes read(uint64_t offset, uint64_t size);
  // From its start. This must outlive the result.
  Input demux(const char* format);
  // May be called from another thread, to end a wait for the network.
  void interrupt() { interrupted_ = true; }

 private:
  static int readMemory(void* self, uint8_t* to, int size);
  static int64_t seekMemory(void* self, int64_t offset, int whence);
  bool moveTo(uint64_t offset);

  Location location_;
  ByteView memory_;
  uint64_t memoryOffset_ = 0;
  std::atomic<bool> interrupted_ = false;
  std::unique_ptr<AVIOContext, void (*)(AVIOContext*)> io_;
  uint64_t size_ = UINT64_MAX;
};

}  // namespace pxc::media
