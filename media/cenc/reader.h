// Reads a title with Common Encryption: one file, several, or the streams of a manifest. Nothing in it is
// authenticated.
#pragma once

#include <atomic>

#include "media/cenc/sample_stream.h"

namespace pxc::media {

// The title's times start at 0.
class CencReader : public PacketReader {
 public:
  CencReader(std::string name, std::vector<std::unique_ptr<SampleStream>> streams);

  // Video tracks come first, the best at the front. Audio and subtitles follow.
  const std::vector<CencTrack>& details() const { return details_; }
  const std::vector<frames::Track>& tracks() const override { return tracks_; }
  const char* container() const { return lanes_[0].stream->header().container; }
  // Describes each track that is not read.
  std::vector<std::string> leftOut() const;
  Contents contents() const;
  // Returns the key ids that the tracks need at the start, as far as they are known.
  std::vector<KeyId> firstKeyIds() const;
  bool hasCuts() const;
  // Throws PXC_ERROR_UNSUPPORTED if an edit list cannot be followed.
  void requireNoCuts() const;
  // Reads to the end, and returns each track's coverage.
  std::vector<Coverage> survey();

  const std::string& name() const override { return name_; }
  int64_t duration() const override { return duration_; }
  std::optional<TrackPacket> next() override;
  bool canSeek() const override;
  void seek(int64_t microseconds) override;
  void interrupt() override;
  void setWanted(uint32_t track, bool isWanted) override { wanted_.at(track) = isWanted; }
  std::optional<LiveWindow> liveWindow() const override;

 private:
  struct Lane {
    std::unique_ptr<SampleStream> stream;
    std::vector<uint32_t> tracks{};  // the title's index of each of the stream's tracks
    std::optional<TrackPacket> held{};
    bool hasEnded = false;
    bool isBehind = false;  // it has gone unread, so it must seek
  };

  void listTracks();
  bool isWanted(const Lane& lane) const;
  void fill(Lane& lane);
  int64_t decodeTimeOf(const TrackPacket& packet) const;

  std::string name_;
  std::vector<Lane> lanes_;
  std::vector<CencTrack> details_;
  std::vector<frames::Track> tracks_;
  std::vector<std::atomic<bool>> wanted_;
  // These are in microseconds.
  int64_t origin_ = 0;
  int64_t duration_ = 0;
  int64_t position_ = 0;
};

}  // namespace pxc::media
