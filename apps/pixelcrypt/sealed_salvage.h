// Opens what is authentic in a sealed file that is cut off, holed or changed. After a gap, each track resumes
// at its next key frame.
#pragma once

#include "frames/message.h"
#include "media/damage.h"
#include "media/sealed_file.h"
#include "player/input/keys.h"

namespace pxc::app {

class SealedSalvage : public NonCopyable {
 public:
  struct Message {
    uint32_t track;
    frames::Header header;
    std::vector<media::Packet> packets{};
  };

  // Throws if the key is wrong. Wipes the keys as soon as they are on the device.
  SealedSalvage(media::SealedReader& reader, pxc_engine* engine, player::UserKeys keys,
                media::DamageHandler onDamage);

  const media::Contents& contents() const { return contents_; }
  // Gives the messages of the source's tracks, and nothing at the end. A track that has lost its last message
  // gets a substitute.
  std::optional<Message> next();
  // Returns whether a receiver's failure with that status costs only a part of the file.
  static bool survives(pxc_status status);

 private:
  struct Track {
    // Each track has its own receiver, since a receiver seeks in all of its tracks at once.
    ReceiverHandle receiver;
    uint64_t nextCounter = 0;
    std::optional<int64_t> latest{};
    int64_t interval = 0;
    // The time of the key frame after a gap. Later pictures that are presented before it need lost
    // references.
    int64_t resumedAt = INT64_MIN;
    bool isWritten = false;
    bool awaitsKeyFrame = false;
    bool hasEnded = false;
  };

  std::optional<pxc_frame_info> read(const media::TrackPacket& packet, Bytes& payload);
  std::optional<Message> open(const media::TrackPacket& packet);
  std::optional<Message> endNextTrack();
  std::string nameOf(uint32_t track) const;
  int64_t microsecondsOf(uint32_t track, int64_t time) const;

  media::SealedReader& reader_;
  media::DamageHandler onDamage_;
  std::vector<Track> tracks_;
  media::Contents contents_;
  bool isAtEnd_ = false;
};

}  // namespace pxc::app
