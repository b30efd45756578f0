// Frames the packets of the track that is shown, as they are. Where a GPU can decode them, the starts of
// their NAL units go in the clear.
#pragma once

#include "media/sealing/framer.h"
#include "media/sealing/pts_generator.h"

namespace pxc::media {

class PictureFramer : public Framer {
 public:
  // A damaged picture is reported and left out. With no handler, `add` throws for a malformed one.
  PictureFramer(TrackInfo info, int64_t origin, DamageHandler onDamage);

  frames::Track describe() const override;
  void add(Packet packet);
  int64_t endTime() const override { return end_; }

  // Says why the common GPUs cannot decode the pictures so far, or is empty if they can.
  const std::string& obstacle() const { return obstacle_; }
  // Returns false if no GPU can, whatever sizes it takes.
  bool isDecodable() const { return follower_ != nullptr; }

 private:
  // A NAL unit for the decoder, and how much of it goes in the clear.
  struct Unit {
    ByteView bytes;
    uint32_t clearSize;
  };

  struct Parsed {
    Packet packet;
    bool isKey = false;
    NalLayout layout{};  // its NAL units come from `units`
    std::vector<Unit> units{};
    std::optional<FollowedPicture> picture{};
  };

  void takeConfig(ByteView bytes);
  void checkSize(const PictureFormat& format);
  void stopFollowing(const char* cause);
  void follow(Parsed& parsed);
  bool parse(Parsed& parsed);
  void emitPicture(Parsed parsed);
  void emitTimed();
  void drain() override;

  DamageHandler onDamage_;
  const NalCodec* codec_;
  std::unique_ptr<StreamFollower> follower_;  // null once no GPU can decode the stream
  std::string obstacle_;
  uint32_t lengthSize_ = 0;
  // Once the parameter sets differ from the track's first, each key frame repeats them all, so that a seek
  // finds them.
  bool setsHaveChanged_ = false;
  bool setsAreDue_ = false;
  bool hasBegun_ = false;
  bool lacksTimes_ = false;
  PtsGenerator ptsGenerator_;
  std::deque<Parsed> untimed_;
  int64_t end_ = 0;
};

}  // namespace pxc::media
