// Common Encryption has no tag, so where plaintext reaches the host anyway, a key is judged by whether its
// first samples in each track are plausible.
#pragma once

#include <map>

#include "media/cenc/track.h"
#include "media/packet_reader.h"

namespace pxc::media {

class KeyTrial {
 public:
  // Returns whether a key frame or an audio packet under that key would be tried.
  bool wants(uint32_t track, const KeyId& keyId) const;
  bool wants(const TrackPacket& packet) const;
  // Call `add` for each packet. These three throw PXC_ERROR_WRONG_KEY once most of a key's trials have
  // failed.
  void add(const TrackPacket& packet, ByteView plaintext);
  void judgeAtOnce(const TrackPacket& packet) const;
  void finish() const;
  // Whether each track that has been tried has had a key that did not fail.
  bool hasOpenedEachTrack() const;
  // Describes each key that was used only where noise cannot be told, as in "key id ... (ac-4)".
  std::vector<std::string> uncheckedKeys() const;

 private:
  struct Score {
    bool isPicture;
    bool canTell;
    std::string codec;
    int tried = 0;
    int failed = 0;
    // For Opus, the time and the duration of the latest packet, in microseconds.
    std::optional<std::pair<int64_t, int64_t>> latest{};
  };

  static bool keepsTime(Score& score, const TrackPacket& packet, ByteView plaintext);
  static bool hasFailed(const Score& score);
  static void judge(const KeyId& id, const Score& score);

  std::map<std::pair<KeyId, uint32_t>, Score> scores_;  // by key id and track
};

}  // namespace pxc::media
