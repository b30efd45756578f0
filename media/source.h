// The bytes of a file, a pipe or a URL.
#pragma once

#include <atomic>
#include <optional>

#include "media/byte_stream.h"
#include "media/damage.h"

namespace pxc::media {

class Source : public NonCopyable {
 public:
  explicit Source(const Location& location);
  explicit Source(std::unique_ptr<ByteStream> stream, const std::string& name = "the file");
  // The bytes must outlive the source.
  explicit Source(ByteView bytes, bool seekable = true);

  const Location& location() const { return location_; }
  bool canSeek() const { return (io_->seekable & AVIO_SEEKABLE_NORMAL) != 0; }
  // Returns UINT64_MAX if the size is unknown.
  uint64_t size() const { return size_; }

  // Returns fewer bytes at the end. A source that cannot seek can still go forward, and back within its
  // buffer.
  Bytes read(uint64_t offset, uint64_t size);
  // Returns a short count only at the end.
  size_t read(uint64_t offset, MutableBytes to);
  // Reads the bytes that have arrived, which may not fill `to`. Returns 0 at the end.
  size_t readSome(uint64_t offset, MutableBytes to);
  // Returns a stream from the start of the source, which must outlive it.
  std::unique_ptr<ByteStream> stream();
  // Opens a demuxer at the start of the source, which must outlive the result.
  Input demux(const char* format);
  // May be called from another thread, to end a wait for the network or a pipe.
  void interrupt() { interrupted_ = true; }
  // From now on, a server's failure is reported to `onLoss`. If the handler returns, the source ends there.
  void reportLossTo(DamageHandler onLoss) { onLoss_ = std::move(onLoss); }
  // From now on, a server's failure throws PXC_ERROR_TRUNCATED.
  void refuseLoss();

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
