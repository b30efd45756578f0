// The Matroska container of a sealed stream. Nothing that it says is trusted: it only carries the messages.
#pragma once

#include <optional>

#include "media/packet_reader.h"

namespace pxc::media {

class SealedWriter {
 public:
  SealedWriter(const std::string& url, std::string name, const frames::Preamble& preamble);

  // Give messages in about the order of their times. A seek lands only on a key frame.
  void write(uint32_t track, ByteView message, int64_t microseconds, bool isKey = true);
  void finish() { muxer_.finish(); }

 private:
  Muxer muxer_;
  std::vector<int64_t> latest_;
  std::optional<int64_t> latestCue_;
};

class SealedReader : public PacketReader {
 public:
  // Throws if a track has been removed, or comes from elsewhere.
  explicit SealedReader(std::unique_ptr<Source> source);

  ByteView preambleBytes() const { return preambleBytes_; }
  // Authentic only once a receiver has been made from it.
  const frames::Preamble& preamble() const { return preamble_; }
  const std::vector<frames::Track>& tracks() const override { return preamble_.tracks; }
  // Sources often declare it wrongly, so the container's comes first.
  int64_t duration() const override;

  std::optional<TrackPacket> next() override;
  void seek(int64_t microseconds) override;

 private:
  void open();
  void checkTracks() const;

  Input input_;
  Bytes preambleBytes_;
  frames::Preamble preamble_;
};

}  // namespace pxc::media
