// The bytes of a file, a pipe or an address.
#pragma once

#include <atomic>
#include <optional>

#include "media/damage.h"
#include "media/ffmpeg.h"

namespace pxc::media {

class Source : public NonCopyable {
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
  // What has come so far, which may be less than `to` takes. 0 is the end.
  size_t readSome(uint64_t offset, MutableBytes to);
  // From its start. This must outlive the result.
  Input demux(const char* format);
  // May be called from another thread, to end a wait for the network.
  void interrupt() { interrupted_ = true; }
  // From now on, a server's failure is reported there, and is the source's end if the handler returns.
  void reportLossTo(DamageHandler onLoss) { onLoss_ = std::move(onLoss); }

 private:
  void checkTransport();
  bool moveTo(uint64_t offset);

  Location location_;
  std::atomic<bool> interrupted_ = false;
  DamageHandler onLoss_;
  bool isLost_ = false;
  Io io_;
  uint64_t size_ = UINT64_MAX;
};

}  // namespace pxc::media
