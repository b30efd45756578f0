// A protected file as the packets of its tracks. All that it gives is ciphertext and clear headers.
#pragma once

#include "codec/cenc/protection.h"
#include "frames/preamble.h"
#include "media/source.h"

namespace pxc::media {

struct TrackPacket {
  uint32_t track;
  Packet packet;
  // Common Encryption alone has these, and the packet's times and flags.
  std::unique_ptr<const Protection> protection{};  // null if it is in the clear
  std::shared_ptr<const Bytes> config{};           // of the codec

  ByteView bytes() const { return bytesOf(*packet); }
};

class PacketReader : public NonCopyable {
 public:
  explicit PacketReader(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  virtual const std::vector<frames::Track>& tracks() const = 0;
  // In microseconds, for the position bar; 0 if unknown.
  virtual int64_t duration() const = 0;
  // The longest that any header says it lasts.
  virtual int64_t maxDuration() const { return duration(); }
  // Nothing at the end.
  virtual std::optional<TrackPacket> next() = 0;
  // Goes to this time or before it.
  virtual void seek(int64_t microseconds) = 0;

  Source& source() const { return *source_; }

 private:
  std::unique_ptr<Source> source_;
};

}  // namespace pxc::media
