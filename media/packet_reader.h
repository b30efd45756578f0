// A protected file as the packets of its tracks. A reader returns only ciphertext and clear headers.
#pragma once

#include "codec/cenc/protection.h"
#include "frames/preamble.h"
#include "media/source.h"

namespace pxc::media {

struct TrackPacket {
  uint32_t track;
  Packet packet;
  // Only Common Encryption sets these, and the packet's times and flags.
  std::unique_ptr<const Protection> protection{};  // null for a clear sample
  std::shared_ptr<const Bytes> config{};           // the decoder configuration

  ByteView bytes() const { return bytesOf(*packet); }
};

class PacketReader : public NonCopyable {
 public:
  explicit PacketReader(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  virtual const std::vector<frames::Track>& tracks() const = 0;
  // Returns microseconds, for the position bar, or 0 if the duration is unknown.
  virtual int64_t duration() const = 0;
  // Returns the longest duration that any header declares.
  virtual int64_t maxDuration() const { return duration(); }
  // Returns nothing at the end.
  virtual std::optional<TrackPacket> next() = 0;
  // Seeks to this time or before it.
  virtual void seek(int64_t microseconds) = 0;

  Source& source() const { return *source_; }

 private:
  std::unique_ptr<Source> source_;
};

}  // namespace pxc::media
