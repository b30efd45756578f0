// Frames the packets of any track but the one that is shown, as they are.
#pragma once

#include "media/sealing/framer.h"

namespace pxc::media {

class PacketFramer : public Framer {
 public:
  // With a handler, audio is decoded, and a packet that fails is reported and left out.
  PacketFramer(TrackInfo info, int64_t origin, DamageHandler onDamage = {});

  frames::Track describe() const override;
  // Leaves out the audio that an edit list hides, as when the pictures that it hides are left out.
  void dropHiddenAudio() { dropsHiddenAudio_ = true; }
  void add(Packet packet);
  void flush() override;

 private:
  void drain() override;
  bool isIntact(const AVPacket& packet);

  DamageHandler onDamage_;
  bool dropsHiddenAudio_ = false;
  std::vector<Packet> group_;
  uint64_t groupSize_ = 0;

  Codec decoder_;  // used only to find damage
  Frame decoded_ = makeFrame();
  bool hasDecoded_ = false;
  // A packet that fails to decode is damage if another packet follows, and a cut if none does.
  bool latestHasFailed_ = false;
};

}  // namespace pxc::media
