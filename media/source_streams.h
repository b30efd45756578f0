// The tracks of a video that is to be packed, and their packets, checked for damage.
#pragma once

#include <deque>

#include "media/contents.h"
#include "media/damage_locator.h"
#include "media/demuxer.h"
#include "media/last_gop.h"

namespace pxc::media {

class SourceStreams : public NonCopyable {
 public:
  explicit SourceStreams(const Location& location, const SourceOptions& options = {});

  const Location& location() const { return location_; }
  const AVFormatContext& input() const { return *input_; }
  // Describes the main video track. What only decoding shows is added by `examinePictures`.
  const TrackInfo& video() const { return videoInfo_; }
  // Decodes the first picture, and returns it or null. Its packets are still to be taken.
  Frame examinePictures();
  // Describes the other tracks that have packets.
  std::vector<TrackInfo> otherTracks() const;
  // Returns the source's tags, chapters and attachments, with no tracks.
  Contents contents() const;
  // MPEG streams and FLV may bring in a track at any time. This describes those that have appeared since the
  // source was opened, whose packets are left out.
  std::vector<TrackInfo> lateTracks() const;

  // These are in microseconds. The origin is the source's time that becomes 0, and an unknown duration is 0.
  int64_t origin() const { return origin_; }
  int64_t duration() const;
  // Returns the count of bytes, if the source is one file that can be read again.
  std::optional<uint64_t> fileSize() const { return fileSize_; }

  // Returns true if the video and the other tracks can each be read at their own pace.
  bool readsApart() const { return otherDemuxer_.has_value(); }
  // Returns a packet of any track, or null if the video or the others have just ended.
  Packet next(bool prefersVideo);
  bool hasVideoEnded() const { return hasReadVideo_ && examined_.empty(); }
  bool haveOthersEnded() const { return readsApart() ? hasReadOthers_ : hasVideoEnded(); }

  // Returns true if every byte is under a checksum, so that damage can be found without decoding.
  bool hasChecksums() const { return std::string_view(input_->iformat->name) == "ogg"; }
  std::optional<Damage> shortfall() const { return demuxer_.shortfall(); }
  // Takes damage found inside a packet, with its time on the sealed file's timeline.
  DamageHandler damageHandler();

 private:
  bool isOtherTrack(int index) const;
  void probeWholeFile(const Location& location);
  void openOtherDemuxer(const Location& location);
  Packet readAndCheck();
  Packet readMain();
  bool dropIfPartial();

  Location location_;
  Demuxer demuxer_;
  // A file is opened again for its other tracks, so that none waits for the video however they are
  // interleaved.
  std::optional<Demuxer> otherDemuxer_;
  const Input& input_ = demuxer_.input();
  AVStream* video_ = nullptr;
  TrackInfo videoInfo_{};
  std::vector<bool> areOtherTracks_;
  std::vector<TrackInfo> expected_;  // the tracks that will appear part way
  int64_t origin_ = 0;
  std::optional<uint64_t> fileSize_;

  std::deque<Packet> examined_;
  Packet heldBack_;  // the latest picture, until the next shows that it is whole
  bool hasReadVideo_ = false;
  bool hasReadOthers_ = false;
  DamageLocator locator_;
  std::optional<LastGop> lastGop_;  // present only if the source is checked
};

}  // namespace pxc::media
