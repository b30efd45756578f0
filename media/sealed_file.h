// The Matroska container of a sealed stream. Nothing that it says is trusted: it only carries the messages.
#pragma once

#include <atomic>
#include <optional>

#include "frames/preamble.h"
#include "media/ffmpeg.h"

namespace pxc::media {

class SealedWriter {
 public:
  SealedWriter(const std::string& url, std::string name, const frames::Preamble& preamble);

  // Give messages in about the order of their times.
  void write(uint32_t track, ByteView message, int64_t microseconds);
  void finish() { muxer_.finish(); }

 private:
  Muxer muxer_;
  std::vector<int64_t> latest_;
  std::optional<int64_t> latestCue_;
};

struct SealedPacket {
  uint32_t track;
  Packet packet;

  ByteView bytes() const { return bytesOf(*packet); }
};

class SealedReader : public Pinned {
 public:
  // Throws if a track has been removed, or comes from elsewhere.
  explicit SealedReader(const Location& location);

  ByteView preambleBytes() const { return preambleBytes_; }
  // Authentic only once a receiver has been made from it.
  const frames::Preamble& preamble() const { return preamble_; }
  // For the position bar. Sources often declare it wrongly, so the container's comes first; 0 if unknown.
  int64_t duration() const;
  bool canSeek() const { return (input_->pb->seekable & AVIO_SEEKABLE_NORMAL) != 0; }

  // Nothing at the end.
  std::optional<SealedPacket> next();
  // Goes to this time or before it.
  void seek(int64_t microseconds);
  // May be called from another thread, to end a wait for the network.
  void interrupt() { interrupted_ = true; }

 private:
  void open();
  void checkTracks() const;

  Location location_;
  std::atomic<bool> interrupted_ = false;
  Input input_;
  Bytes preambleBytes_;
  frames::Preamble preamble_;
};

}  // namespace pxc::media
