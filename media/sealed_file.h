// The Matroska container of a sealed stream. Nothing that it says is trusted: it only carries the messages.
#pragma once

#include <deque>
#include <optional>

#include "media/contents.h"
#include "media/packet_reader.h"
#include "media/sealed_header.h"

namespace pxc::media {

class SealedWriter {
 public:
  // `recipients` is an age file from frames::wrapBaseKey, or is empty.
  SealedWriter(const std::string& url, std::string name, const frames::Preamble& preamble,
               ByteView recipients = {});

  // Give messages in about the order of their times. A seek lands only on a key frame.
  void write(uint32_t track, ByteView message, int64_t microseconds, bool isKey = true);
  // Returns the file's size.
  uint64_t finish() { return muxer_.finish(); }

 private:
  Muxer muxer_;
  std::vector<int64_t> latest_;
  std::optional<int64_t> latestCue_;
};

class SealedReader : public PacketReader {
 public:
  // Throws if a track has been added or removed, or comes from elsewhere.
  explicit SealedReader(std::unique_ptr<Source> source);

  Source& source() const { return *source_; }
  const std::string& name() const override { return source_->location().name; }
  bool canSeek() const override { return source_->canSeek(); }
  void interrupt() override { source_->interrupt(); }

  ByteView preambleBytes() const { return header_.preambleBytes(); }
  // The preamble is authenticated only once a receiver has been made from it.
  const frames::Preamble& preamble() const { return header_.preamble(); }
  ByteView recipients() const { return header_.recipients(); }
  const std::vector<frames::Track>& tracks() const override { return preamble().tracks; }
  // Sources often declare a wrong duration, so the container's is preferred to the preamble's.
  int64_t duration() const override;
  int64_t maxDuration() const override { return std::max(duration(), preamble().duration); }

  // Call it once, before `next`. `open` returns a message's plaintext; if it returns nothing, the attachments
  // from there on are left out.
  Contents readContents(const std::function<std::optional<Bytes>(const TrackPacket&)>& open);
  // Reading continues past damage. Each packet belongs to a listed track.
  std::optional<TrackPacket> next() override;
  // A cue counts only if the messages there agree with it.
  void seek(int64_t microseconds) override;

 private:
  struct Found;

  std::optional<Found> find();
  std::optional<TrackPacket> nextOfDescription();
  bool seekToCue(const Cue& cue, int64_t target);
  bool seekToAnyCue(const std::vector<Cue>& cues, int64_t target);
  void indexUpTo(int64_t target);

  std::unique_ptr<Source> source_;
  BlockReader blocks_;
  SealedHeader header_;
  std::deque<TrackPacket> ahead_;  // packets read ahead to check a cue
  std::optional<std::vector<Cue>> cues_;
  // Cues found by scanning, for where the file's own are missing or wrong.
  std::vector<Cue> index_;
};

}  // namespace pxc::media
