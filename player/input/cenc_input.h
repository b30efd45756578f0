// A title with Common Encryption, joined to its keys.
#pragma once

#include "media/cenc/key_trial.h"
#include "media/cenc/reader.h"
#include "player/input/cenc_keys.h"
#include "player/input/protected_input.h"

namespace pxc::player {

class CencInput : public ProtectedInput {
 public:
  CencInput(media::CencReader& reader, pxc_engine* engine, KeyFile keys);

  // Returns the default audio track, or else the first.
  static std::optional<uint32_t> mainAudioOf(const media::CencReader& reader);

  // There is no tag to check, but the packet may be trial-decoded to test its key.
  Opened check(const media::TrackPacket& packet) override;
  Opened read(const media::TrackPacket& packet, std::vector<media::Packet>& packets) override;
  OpenedSample openSample(const media::TrackPacket& packet) override;
  ClearPicture readPicture(const media::TrackPacket& packet) override;

 private:
  void checkEnd(const std::exception_ptr& error) override;

  CencKeys keys_;
  media::KeyTrial trial_;
  std::vector<std::shared_ptr<const Bytes>> configs_;  // each track's latest
  // The audio track whose key is tried even if it is not played. The other tracks may have keys that the user
  // lacks.
  std::optional<uint32_t> checkedAudio_;
};

}  // namespace pxc::player
