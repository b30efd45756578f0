// Readers of our own, and the AVIOContext through which FFmpeg reads one.
#pragma once

#include <optional>

#include "media/ffmpeg.h"

namespace pxc::media {

// A stream's errors give only the reason, since the caller knows what it was reading.
class ByteStream : public NonCopyable {
 public:
  // Waits for at least one byte. Returns 0 at the end.
  virtual size_t read(MutableBytes to) = 0;
  virtual std::optional<uint64_t> size() const { return std::nullopt; }
  virtual bool canSeek() const { return false; }
  virtual void seek(uint64_t offset);
  // These return the URL after redirects, and the Content-Type. They are empty for streams other than HTTP.
  virtual std::string finalUrl() const { return {}; }
  virtual std::string mimeType() const { return {}; }
  // Returns what an HTTP server's clock read when it answered, in seconds since 1970.
  virtual std::optional<int64_t> serverTime() const { return std::nullopt; }
};

// What a stream throws when its AVIOInterruptCB asks it to stop.
struct Interrupted : Error {
  Interrupted() : Error(PXC_ERROR_IO, "it was interrupted") {}
};

// The bytes are allowed but cannot be read: they are missing or corrupt, or their server has gone.
struct Unavailable : Error {
  explicit Unavailable(const std::string& reason) : Error(PXC_ERROR_IO, reason) {}
};

// The server has answered with an error of the client's, such as 404.
struct Refused : Unavailable {
  using Unavailable::Unavailable;
};

// The server has timed out, so another request would only take as long again.
struct Stalled : Unavailable {
  using Unavailable::Unavailable;
};

std::unique_ptr<ByteStream> streamOf(Bytes bytes);
// The bytes must outlive the stream.
std::unique_ptr<ByteStream> streamOver(ByteView bytes, bool seekable);
// Opens a `file:` or `data:` URL.
std::unique_ptr<ByteStream> openLocalStream(const std::string& url, AVIOInterruptCB interrupt);

// Demuxers read again after an error, so the context makes the first error final. errorText gives its reason.
Io ioFor(std::unique_ptr<ByteStream> stream);
// The error code with which a callback reports the exception to FFmpeg.
int errorCodeOf(const std::exception& error) noexcept;

}  // namespace pxc::media
