// A protected video as the packets of its tracks. A reader returns only ciphertext and clear headers.
#pragma once

#include "codec/cenc/protection.h"
#include "frames/preamble.h"
#include "media/ffmpeg.h"

namespace pxc::media {

struct CencTrack;

struct TrackPacket {
  uint32_t track;
  Packet packet;
  // Only Common Encryption sets these, and the packet's times and flags.
  std::unique_ptr<const Protection> protection{};  // null for a clear sample
  std::shared_ptr<const CencTrack> format{};       // the track as it is at this packet

  ByteView bytes() const { return bytesOf(*packet); }
};

// What a live stream has to play at present, in microseconds.
struct LiveWindow {
  int64_t start;
  int64_t target;     // where a player should be, a little before the end
  int64_t tolerance;  // how far behind the target a player may seem, since it moves by whole segments
};

class PacketReader : public NonCopyable {
 public:
  virtual const std::string& name() const = 0;
  virtual const std::vector<frames::Track>& tracks() const = 0;
  // Returns microseconds, for the position bar, or 0 if the duration is unknown.
  virtual int64_t duration() const = 0;
  // Returns the longest duration that any header declares.
  virtual int64_t maxDuration() const { return duration(); }
  // Returns nothing at the end.
  virtual std::optional<TrackPacket> next() = 0;
  virtual bool canSeek() const = 0;
  // Seeks to this time or before it.
  virtual void seek(int64_t microseconds) = 0;

  // Another thread may call these three.
  // Ends a wait for the network or a pipe, and fails every later one.
  virtual void interrupt() = 0;
  // A track that is not wanted may go unread. All are wanted at first.
  virtual void setWanted(uint32_t /*track*/, bool /*isWanted*/) {}
  virtual std::optional<LiveWindow> liveWindow() const { return std::nullopt; }
};

}  // namespace pxc::media
